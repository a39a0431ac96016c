@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= params.numel {
    return;
  }
  EXTRA
  y[i] = ELEMENT;
}
