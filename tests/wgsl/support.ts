import assert from "node:assert/strict";
import {
  type Dispatch,
  sanitize,
  type SanitizerInput,
  type SanitizerOptions,
} from "../../wgsl/mod.ts";

export interface Setup extends SanitizerOptions {
  /** Declarations. */
  before?: string;
  size?: number;
  grid?: number[];
  /** The length of x, y and s. */
  length?: number;
  /** Further bindings, and the buffers that they name. */
  bindings?: Dispatch["bindings"];
  buffers?: SanitizerInput["buffers"];
}

/** A shader whose body starts on line 2. It has the indices l, w and g. */
export function shaderOf(body: string, { before = "", size = 4 }: Setup = {}) {
  return `enable f16; @compute @workgroup_size(${size}) fn main(in: Inputs, @builtin(workgroup_id) group: vec3u) { let l = in.l; let w = group.x; let g = in.g.x;
${body}
}
${before}
struct Inputs {
  @builtin(local_invocation_index) l: u32,
  @builtin(global_invocation_id) g: vec3u,
}
@group(0) @binding(0) var<storage> x: array<f32>;
${/\by:/.test(before) ? "" : "@group(0) @binding(1) var<storage, read_write> y: array<f32>;"}
${/\bs:/.test(before) ? "" : "@group(0) @binding(2) var<storage, read_write> s: array<f32>;"}`;
}

/** One dispatch for each body, over an input x = 1, 2, 3…, an output y and scratch s. */
export function launchesOf(bodies: string | string[], setup: Setup = {}): SanitizerInput {
  const { grid: [width, height = 1, depth = 1] = [1], length = 4 } = setup;
  const x = Float32Array.from({ length }, (_, i) => i + 1);
  const size = x.byteLength;
  const windows = [..."xys"].map((tensor) => [tensor, { tensor, offset: 0, size }]);
  return {
    dispatches: [bodies].flat().map((it) => ({
      shader: { label: "test", code: shaderOf(it, setup) },
      grid: [width, height, depth],
      bindings: { ...Object.fromEntries(windows), ...setup.bindings },
    })),
    buffers: { x, y: { size }, s: { size, isScratch: true }, ...setup.buffers },
  };
}

export function run(bodies: string | string[], setup: Setup = {}) {
  const result = sanitize(launchesOf(bodies, setup), setup);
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
