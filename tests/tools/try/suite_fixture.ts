export const TWO_PASSES = `
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> squares: array<f32>;
@group(0) @binding(2) var<storage> terms: array<f32>;
@group(0) @binding(3) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(1) fn square(@builtin(global_invocation_id) id: vec3u) {
  squares[id.x] = x[id.x] * x[id.x];
}
@compute @workgroup_size(1) fn total() {
  var sum = 0.0;
  for (var i = 0u; i < arrayLength(&terms); i++) { sum += terms[i]; }
  y[0] = sum;
}`;

export const SUITE = `timing-repeats = 4

[[kernel]]
name = "energy"
in = { x = "f32[N]" }
out = { y = "f32[1]" }
size = [{ N = 33 }, { N = 200 }]
ref = "energy.ts"
scratch = { squares = "4*N" }

[[kernel.pass]]
file = "two.wgsl"
entry = "square"
workgroups = "N"

[[kernel.pass]]
file = "two.wgsl"
entry = "total"
bind = { terms = "squares" }

[[kernel]]
shader = "relu.wgsl"
op = "leaky-relu"
slope = 0
shape = [9, 11]
`;
