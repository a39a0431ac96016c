// Kernels whose memory traffic is known from hardware. Each has a twin of its name in twins.cu.
// Word i of the input is (i * i * 0x9e3779b1) >> 18, whatever type it is read as.

enable f16;

struct Point { x: u32, y: u32, z: u32 }
struct Particle { position: vec4u, velocity: vec4u }

@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(0) var<storage> x2: array<vec2u>;
@group(0) @binding(0) var<storage> x4: array<vec4u>;
@group(0) @binding(0) var<storage> xh: array<f16>;
@group(0) @binding(0) var<storage> points: array<Point>;
@group(0) @binding(0) var<storage> particles: array<Particle>;
@group(0) @binding(1) var<storage, read_write> y: array<u32>;
@group(0) @binding(1) var<storage, read_write> y2: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> y4: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> yh: array<f16>;
@group(0) @binding(1) var<storage, read_write> yPoints: array<Point>;
@group(0) @binding(1) var<storage, read_write> yParticles: array<Particle>;
@group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>>;

var<workgroup> part: array<u32, 256>;
var<workgroup> tile: array<array<u32, 32>, 32>;
var<workgroup> padded: array<array<u32, 33>, 32>;
var<workgroup> tileH: array<array<f16, 32>, 32>;
var<workgroup> tile2: array<array<vec2u, 16>, 16>;
var<workgroup> tile4: array<array<vec4u, 16>, 16>;
var<workgroup> bins: array<atomic<u32>, 256>;

struct Ids {
  @builtin(global_invocation_id) g: vec3u,
  @builtin(local_invocation_id) l: vec3u,
  @builtin(workgroup_id) w: vec3u,
}

// The side of the matrices.
const N = 64u;

@compute @workgroup_size(256) fn copy(i: Ids) { y[i.g.x] = x[i.g.x]; }
@compute @workgroup_size(256) fn misaligned(i: Ids) { y[i.g.x + 3] = x[i.g.x + 1]; }
@compute @workgroup_size(256) fn strided(i: Ids) { y[3 * i.g.x] = x[16 * i.g.x]; }
@compute @workgroup_size(48) fn partial_subgroup(i: Ids) { y[i.g.x] = x[5 * i.g.x]; }
@compute @workgroup_size(256) fn gather(i: Ids) { y[i.g.x] = x[x[i.g.x] % 512]; }
@compute @workgroup_size(256) fn struct_member(i: Ids) { y[i.g.x] = points[i.g.x].y; }
@compute @workgroup_size(256) fn struct_whole(i: Ids) { yPoints[i.g.x] = points[i.g.x]; }
@compute @workgroup_size(256) fn struct_vectors(i: Ids) { yParticles[i.g.x] = particles[i.g.x]; }
@compute @workgroup_size(256) fn f16_strided(i: Ids) { yh[i.g.x + 1] = xh[3 * i.g.x]; }
@compute @workgroup_size(256) fn vec2_misaligned(i: Ids) { y2[i.g.x] = x2[i.g.x + 1]; }
@compute @workgroup_size(256) fn vec4_strided(i: Ids) { y4[i.g.x + 1] = x4[3 * i.g.x]; }

@compute @workgroup_size(32, 32) fn transpose_naive(i: Ids) {
  y[i.g.x * N + i.g.y] = x[i.g.y * N + i.g.x];
}

@compute @workgroup_size(32, 32) fn transpose_tiled(i: Ids) {
  tile[i.l.y][i.l.x] = x[i.g.y * N + i.g.x];
  workgroupBarrier();
  y[(i.w.x * 32 + i.l.y) * N + i.w.y * 32 + i.l.x] = tile[i.l.x][i.l.y];
}

@compute @workgroup_size(32, 32) fn transpose_padded(i: Ids) {
  padded[i.l.y][i.l.x] = x[i.g.y * N + i.g.x];
  workgroupBarrier();
  y[(i.w.x * 32 + i.l.y) * N + i.w.y * 32 + i.l.x] = padded[i.l.x][i.l.y];
}

@compute @workgroup_size(32, 32) fn transpose_f16(i: Ids) {
  tileH[i.l.y][i.l.x] = xh[i.g.y * N + i.g.x];
  workgroupBarrier();
  yh[(i.w.x * 32 + i.l.y) * N + i.w.y * 32 + i.l.x] = tileH[i.l.x][i.l.y];
}

@compute @workgroup_size(16, 16) fn transpose_vec2(i: Ids) {
  tile2[i.l.y][i.l.x] = x2[i.g.y * N + i.g.x];
  workgroupBarrier();
  y2[(i.w.x * 16 + i.l.y) * N + i.w.y * 16 + i.l.x] = tile2[i.l.x][i.l.y];
}

@compute @workgroup_size(16, 16) fn transpose_vec4(i: Ids) {
  tile4[i.l.y][i.l.x] = x4[i.g.y * N + i.g.x];
  workgroupBarrier();
  y4[(i.w.x * 16 + i.l.y) * N + i.w.y * 16 + i.l.x] = tile4[i.l.x][i.l.y];
}

// The reads of a matrix product's inner loop: one is the same along x, and the other along y.
@compute @workgroup_size(16, 16) fn product_vec4(i: Ids) {
  tile4[i.l.y][i.l.x] = x4[i.g.y * N + i.g.x];
  workgroupBarrier();
  var sum = vec4u();
  for (var k = 0u; k < 16; k++) { sum += tile4[i.l.y][k] * tile4[k][i.l.x]; }
  y4[i.g.y * N + i.g.x] = sum;
}

@compute @workgroup_size(16, 16) fn product_naive(i: Ids) {
  var sum = 0u;
  for (var k = 0u; k < N; k++) { sum += x[i.g.y * N + k] * x[(N + k) * N + i.g.x]; }
  y[i.g.y * N + i.g.x] = sum;
}

@compute @workgroup_size(256) fn reduce_divergent(i: Ids) {
  part[i.l.x] = x[i.g.x];
  for (var step = 1u; step < 256; step *= 2) {
    workgroupBarrier();
    if i.l.x % (2 * step) == 0 { part[i.l.x] += part[i.l.x + step]; }
  }
  if i.l.x == 0 { y[i.w.x] = part[0]; }
}

@compute @workgroup_size(256) fn reduce_strided(i: Ids) {
  part[i.l.x] = x[i.g.x];
  for (var step = 1u; step < 256; step *= 2) {
    workgroupBarrier();
    let at = 2 * step * i.l.x;
    if at < 256 { part[at] += part[at + step]; }
  }
  if i.l.x == 0 { y[i.w.x] = part[0]; }
}

@compute @workgroup_size(256) fn reduce_sequential(i: Ids) {
  part[i.l.x] = x[i.g.x];
  for (var step = 128u; step > 0; step /= 2) {
    workgroupBarrier();
    if i.l.x < step { part[i.l.x] += part[i.l.x + step]; }
  }
  if i.l.x == 0 { y[i.w.x] = part[0]; }
}

@compute @workgroup_size(256) fn uneven_loops(i: Ids) {
  let count = x[i.g.x] % 8;
  var sum = 0u;
  for (var k = 0u; k < count; k++) {
    if (i.g.x + k) % 3 == 0 { sum += x[k * 1024 + i.g.x]; }
  }
  y[i.g.x] = sum;
}

@compute @workgroup_size(256) fn histogram(i: Ids) {
  atomicStore(&bins[i.l.x], 0);
  workgroupBarrier();
  let word = x[i.g.x];
  atomicAdd(&bins[word % 64], word);
  workgroupBarrier();
  atomicAdd(&totals[i.l.x], atomicLoad(&bins[i.l.x]));
}
