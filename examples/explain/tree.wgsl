// The sum of each row. Every invocation adds a part of the row, and a tree adds up the parts.

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
override C: u32;

var<workgroup> parts: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) row: vec3u, @builtin(local_invocation_index) at: u32) {
  var part = 0.0;
  for (var i = at; i < C; i += 256) { part += x[row.x * C + i]; }
  parts[at] = part;
  for (var half = 128u; half > 0; half /= 2) {
    workgroupBarrier();
    if at < half { parts[at] += parts[at + half]; }
  }
  if at == 0 { y[row.x] = parts[0]; }
}
