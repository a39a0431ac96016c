/**
 * Times a naive f32 matmul, run whole, in kgauge's sanitizer and in wgsl_reflect's interpreter.
 *
 *     deno run bench/peers/wgsl_matmul.ts [SIZE]
 *
 * The matrices are SIZE×SIZE, by default 128. A time is the process's CPU time, the engine's helper
 * threads included, from the shader's text to its answer. The sanitizer runs first and once, so it
 * pays for its warm-up; it checks every access, and the interpreter none. Both answers are checked.
 *
 * @module
 */

import assert from "node:assert/strict";
import process from "node:process";
import { WgslExec, WgslParser } from "wgsl_reflect/wgsl_reflect.module.js";
import { sanitize } from "../../wgsl/mod.ts";

const TILE = 8;
const size = Number(Deno.args[0] ?? 128);
assert.ok(size > 0 && size % TILE === 0, `SIZE must be a multiple of ${TILE}`);

const code = `
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(${TILE}, ${TILE})
fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var k = 0u; k < ${size}u; k++) {
    sum += a[id.y * ${size}u + k] * b[k * ${size}u + id.x];
  }
  y[id.y * ${size}u + id.x] = sum;
}`;
const grid: [number, number, number] = [size / TILE, size / TILE, 1];

// Small integers have exact sums, so the answers must match to the bit.
const [a, b] = [7, 11].map((period) =>
  Float32Array.from({ length: size * size }, (_, i) => i % period + 1)
);
const expected = a.map((_, i) => {
  const [row, column] = [Math.floor(i / size), i % size];
  let sum = 0;
  for (let k = 0; k < size; k++) sum += a[row * size + k] * b[k * size + column];
  return sum;
});

function inSanitizer(): Float32Array {
  const bindings = { a, b, y: new Float32Array(a.length) };
  const result = sanitize({ dispatches: [{ shader: { label: "matmul", code }, grid, bindings }] });
  assert.ok(result.coverage.whole && result.findings.length === 0);
  return new Float32Array(result.buffers.y.read().buffer);
}

function inInterpreter(): Float32Array {
  const y = new Float32Array(a.length);
  new WgslExec(WgslParser.Parse(code)).dispatchWorkgroups("main", grid, {
    0: { 0: a, 1: b, 2: y },
  });
  return y;
}

function secondsOf(compute: () => Float32Array): number {
  const start = process.cpuUsage();
  const answer = compute();
  const { user, system } = process.cpuUsage(start);
  assert.deepEqual(answer, expected);
  return (user + system) / 1e6;
}

const [ours, theirs] = [secondsOf(inSanitizer), secondsOf(inInterpreter)];
console.log(`kgauge        ${ours.toFixed(2)} s`);
console.log(`wgsl_reflect  ${theirs.toFixed(2)} s, ${(theirs / ours).toFixed(0)} times as long`);
