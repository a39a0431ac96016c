// For an input that is adjacent along another dimension than the output, where rows.wgsl would
// gather single elements. Each invocation takes a 4×4 block (load_block.wgsl), so that both are
// moved in whole vectors, with no workgroup memory and no barrier.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<a_Unit>;
@group(0) @binding(2) var<storage, read> b: array<b_Unit>;
@group(0) @binding(3) var<storage, read_write> y: array<y_Unit>;

const TILE = vec2u(TILE_WIDTH, WORKGROUP_SIZE / TILE_WIDTH) * 4u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let tile = flat_workgroup(group, groups);
  let along = params.dimensions[0];
  let across = params.dimensions[1];
  let size = vec2u(along.size, across.size);
  let tiles = (size + TILE - 1u) / TILE;
  let band = tile / tiles.x;
  let plane = band / tiles.y;
  let corner = vec2u(tile - band * tiles.x, band - plane * tiles.y) * TILE +
    vec2u(thread % TILE_WIDTH, thread / TILE_WIDTH) * 4u;
  if tile >= params.work_items || any(corner >= size) { return; }

  let extent = min(size - corner, vec2u(4u));
  let at = outer_position(plane) + corner.x * along.strides + corner.y * across.strides;
  let left = a_block(at.x, vec2u(along.strides.x, across.strides.x), extent);
  let right = b_block(at.y, vec2u(along.strides.y, across.strides.y), extent);
  for (var row = 0u; row < 4u; row++) { // unrolled
    if row < extent.y {
      let results = apply_quad(left[row], right[row]);
      y_store(at.z + row * across.strides.z, along.strides.z, extent.x, results);
    }
  }
}
