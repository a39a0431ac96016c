// As tiles.wgsl, for two 16-bit inputs and an 8-bit output: every load is 16 bytes, the transposed
// input is turned in workgroup memory, and elements stay two to a word. An invocation takes two
// rows of eight. Tiles must cover the operands exactly, and strides and offsets must be multiples
// of 8, but for each operand's stride of 1.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<vec4u>;
@group(0) @binding(2) var<storage, read> b: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> y: array<vec2u>;
#if A_IS_TURNED
#define TURNED a
#define STRAIGHT b
#else
#define TURNED b
#define STRAIGHT a
#endif

const TILE = vec2u(8u * TILE_WIDTH, 2u * WORKGROUP_SIZE / TILE_WIDTH);
const CHUNKS_PER_COLUMN = TILE.y / 8u;

// Where the two inputs stand in a position.
const OF_STRAIGHT = u32(a_TRANSPOSED);
const OF_TURNED = 1u - OF_STRAIGHT;

// The transposed input's tile. A word holds two rows of one column.
var<workgroup> turned: array<u32, TILE.x * TILE.y / 2u>;

// Every eighth column is rotated by one more chunk, so that those read together share no bank.
fn slot(column: u32, chunk: u32) -> u32 {
  return 4u * (column * CHUNKS_PER_COLUMN + (chunk + column / 8u) % CHUNKS_PER_COLUMN);
}

fn stage(at: u32, chunk: vec4u) {
  turned[at] = chunk.x;
  turned[at + 1u] = chunk.y;
  turned[at + 2u] = chunk.z;
  turned[at + 3u] = chunk.w;
}

fn four_columns(at: u32) -> vec4u {
  const STEP = TILE.y / 2u;
  return vec4u(turned[at], turned[at + STEP], turned[at + 2u * STEP], turned[at + 3u * STEP]);
}

fn low_halves(first: u32, second: u32) -> u32 {
  return (first & 0xffffu) | (second << 16u);
}

fn high_halves(first: u32, second: u32) -> u32 {
  return (first >> 16u) | (second & 0xffff0000u);
}

fn in_order(straight: u32, other: u32) -> u32 {
  return apply_pair(select(straight, other, a_TRANSPOSED), select(other, straight, a_TRANSPOSED));
}

// Four elements of two rows. Paired as (0, 2) and (1, 3), a row's results interleave into bytes.
fn two_quads(upper: vec2u, lower: vec2u, columns: vec4u) -> vec2u {
  return vec2u(
    in_order(low_halves(upper.x, upper.y), low_halves(columns.x, columns.z)) |
      (in_order(high_halves(upper.x, upper.y), low_halves(columns.y, columns.w)) << 8u),
    in_order(low_halves(lower.x, lower.y), high_halves(columns.x, columns.z)) |
      (in_order(high_halves(lower.x, lower.y), high_halves(columns.y, columns.w)) << 8u),
  );
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let tile = flat_workgroup(group, groups);
  if tile >= params.work_items { return; }
  let along = params.dimensions[0];
  let across = params.dimensions[1];
  let tiles = vec2u(along.size, across.size) / TILE;
  let band = tile / tiles.x;
  let plane = select(0u, band / tiles.y, OUTER_RANK > 0u);
  let corner = vec2u(tile - band * tiles.x, band - plane * tiles.y) * TILE;
  let origin = outer_position(plane);

  let own = vec2u(thread % TILE_WIDTH * 8u, thread / TILE_WIDTH * 2u);
  let at = origin + (corner.y + own.y) * across.strides + corner.x + own.x;
  let upper = STRAIGHT[at[OF_STRAIGHT] / 8u];
  let lower = STRAIGHT[(at + across.strides)[OF_STRAIGHT] / 8u];
  let column = thread / CHUNKS_PER_COLUMN;
  let chunk = thread % CHUNKS_PER_COLUMN;
  let step = along.strides[OF_TURNED];
  let source = origin[OF_TURNED] + (corner.x + column) * step + corner.y + 8u * chunk;
  let near = TURNED[source / 8u];
  let far = TURNED[(source + TILE.x / 2u * step) / 8u];
  stage(slot(column, chunk), near);
  stage(slot(column + TILE.x / 2u, chunk), far);
  workgroupBarrier();

  let first = slot(own.x, own.y / 8u) + own.y / 2u % 4u;
  let left = two_quads(upper.xy, lower.xy, four_columns(first));
  let right = two_quads(upper.zw, lower.zw, four_columns(first + 2u * TILE.y));
  y[at.z / 8u] = vec2u(left.x, right.x);
  y[(at.z + across.strides.z) / 8u] = vec2u(left.y, right.y);
}
