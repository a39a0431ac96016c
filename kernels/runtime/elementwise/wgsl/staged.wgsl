// As tiles.wgsl, for narrow output elements whose rows start anywhere in a word. Each row's quads
// are moved left until they lie on the output's words. Rows then disagree on where quads begin, so
// the transposed input is turned in workgroup memory (staged_input.wgsl), where any start will do.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<a_Unit>;
@group(0) @binding(2) var<storage, read> b: array<b_Unit>;
@group(0) @binding(3) var<storage, read_write> y: array<y_Unit>;

const ROWS_PER_STEP = WORKGROUP_SIZE / TILE_WIDTH;
const TILE = vec2u(4u * TILE_WIDTH, QUADS * ROWS_PER_STEP);

// Writes the lanes of an aligned quad that are `inside` a row. Only a row's ends share a word.
fn store_inside(position: u32, inside: vec4<bool>, quad: vec4u) {
  let first = position / y_PER_WORD;
  let bits = vec2u(y_pack(quad));
  if all(inside) {
    atomicStore(&y[first], bits.x);
    if y_BITS == 16u { atomicStore(&y[first + 1u], bits.y); }
    return;
  }
  let masks = vec2u(y_pack(vec4u(inside) * ((1u << y_BITS) - 1u)));
  for (var word = 0u; word < y_BITS / 8u; word++) {
    if masks[word] != 0u {
      atomicAnd(&y[first + word], ~masks[word]);
      atomicOr(&y[first + word], bits[word] & masks[word]);
    }
  }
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
  let last = vec2u(along.size, across.size) - 1u;
  let tiles = (last + vec2u(3u, 0u)) / TILE + 1u;
  let band = tile / tiles.x;
  let plane = band / tiles.y;
  let corner = vec2u(tile - band * tiles.x, band - plane * tiles.y) * TILE;
  let origin = outer_position(plane);
  let own = vec2u(thread % TILE_WIDTH * 4u, thread / TILE_WIDTH);

  // Every load from storage goes out before the barrier.
  var starts: array<vec3u, QUADS>;
  var columns: array<i32, QUADS>;
  var left: array<a_Quad, QUADS>;
  var right: array<b_Quad, QUADS>;
  for (var k = 0u; k < QUADS; k++) { // unrolled
    starts[k] = origin + min(corner.y + own.y + k * ROWS_PER_STEP, last.y) * across.strides;
    columns[k] = i32(corner.x + own.x) - i32(starts[k].z % 4u);
    if !a_TRANSPOSED { left[k] = a_quad(starts[k].x, along.strides.x, columns[k], last.x); }
    if !b_TRANSPOSED { right[k] = b_quad(starts[k].y, along.strides.y, columns[k], last.x); }
  }
  a_stage(origin.x, along.strides.x, corner, last, thread);
  b_stage(origin.y, along.strides.y, corner, last, thread);
  workgroupBarrier();

  for (var k = 0u; k < QUADS; k++) { // unrolled
    let row = own.y + k * ROWS_PER_STEP;
    let column = columns[k] - i32(corner.x);
    if a_TRANSPOSED { left[k] = a_quad(row, 0u, column, 0u); }
    if b_TRANSPOSED { right[k] = b_quad(row, 0u, column, 0u); }
    if corner.y + row <= last.y {
      // A column before the row's start wraps around, and so is past its end too.
      let inside = vec4u(columns[k] + vec4i(0, 1, 2, 3)) <= vec4u(last.x);
      store_inside(starts[k].z + u32(columns[k]), inside, apply_quad(left[k], right[k]));
    }
  }
}
