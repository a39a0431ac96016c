import assert from "node:assert/strict";
import { type Launches, sanitize, type SanitizeOptions } from "../../wgsl/mod.ts";

/** Sanitizes launches that must be able to run. */
export function ran(launches: Launches, options?: SanitizeOptions) {
  const result = sanitize(launches, options);
  assert.ok(result.ran, JSON.stringify(result));
  return result;
}

export interface Setup extends SanitizeOptions {
  /** Declarations. */
  before?: string;
  size?: number;
  grid?: number[];
  /** The length of x, y and s. */
  length?: number;
}

export const BINDINGS = { x: { buffer: "x" }, y: { buffer: "y" }, s: { buffer: "s" } };

/** A shader whose body starts on line 2. It has the indices l, w and g. */
export function shaderOf(body: string, { before = "", size = 4 }: Setup = {}) {
  return `enable f16; @compute @workgroup_size(${size}) fn main(in: Inputs) { let l = in.l; let w = in.w.x; let g = in.g.x;
${body}
}
${before}
struct Inputs {
  @builtin(local_invocation_index) l: u32,
  @builtin(workgroup_id) w: vec3u,
  @builtin(global_invocation_id) g: vec3u,
}
@group(0) @binding(0) var<storage> x: array<f32>;
${/\by:/.test(before) ? "" : "@group(0) @binding(1) var<storage, read_write> y: array<f32>;"}
${/\bs:/.test(before) ? "" : "@group(0) @binding(2) var<storage, read_write> s: array<f32>;"}`;
}

/** One dispatch for each body, over an input x = 1, 2, 3…, an output y and scratch s. */
export function launchesOf(bodies: string | string[], setup: Setup = {}): Launches {
  const { grid = [1], length = 4 } = setup;
  const bytes = new Uint8Array(Float32Array.from({ length }, (_, i) => i + 1).buffer);
  return {
    dispatches: [bodies].flat().map((it) => ({
      code: shaderOf(it, setup),
      grid,
      bindings: BINDINGS,
    })),
    buffers: {
      x: { role: "input", bytes },
      y: { role: "output", size: bytes.length },
      s: { role: "scratch", size: bytes.length },
    },
  };
}

export function run(bodies: string | string[], setup: Setup = {}) {
  const result = ran(launchesOf(bodies, setup), setup);
  const verdicts = [...new Set(result.findings.map((it) => `${it.severity} ${it.kind}`))].join(
    ", ",
  );
  return { ...result, verdicts, y: [...new Float32Array(result.buffers.y.read().buffer)] };
}

/** Asserts the kinds of finding for each body: "" is none. */
export function assertVerdicts(expected: string, bodies: (string | string[])[], setup?: Setup) {
  for (const body of bodies) {
    const { verdicts, findings } = run(body, setup);
    assert.equal(verdicts, expected, `${body}\n${findings.map((it) => it.message).join("\n")}`);
  }
}
