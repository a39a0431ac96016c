// y = xᵀ, through a tile in workgroup memory, so that lanes both read and write along rows.

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
override N: u32;

const ROW = 32u;
var<workgroup> tile: array<array<f32, ROW>, 32>;

@compute @workgroup_size(32, 8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) at: vec3u) {
  for (var row = at.y; row < 32; row += 8) {
    tile[row][at.x] = x[(group.y * 32 + row) * N + group.x * 32 + at.x];
  }
  workgroupBarrier();
  for (var row = at.y; row < 32; row += 8) {
    y[(group.x * 32 + row) * N + group.y * 32 + at.x] = tile[at.x][row];
  }
}
