fn to_bf16(value: f32) -> u32 {
  let bits = bitcast<u32>(value);
  let rounded = (bits + 0x7fffu + ((bits >> 16u) & 1u)) >> 16u;
  return select(rounded, 0x7fc0u, (bits & 0x7fffffffu) > 0x7f800000u);
}

// A word of y holds two elements, so the first of each pair writes both.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= params.numel {
    return;
  }
  EXTRA
  if i % 2u == 0u {
    let second = min(i + 1u, params.numel - 1u);
    y[i / 2u] = to_bf16(element(i)) | (to_bf16(element(second)) << 16u);
  }
}
