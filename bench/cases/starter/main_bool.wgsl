// A word of y holds four results, a byte each. --per-thread 4 launches no idle invocations.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let first = 4u * id.x;
  if first >= params.numel {
    return;
  }
  var word = 0u;
  for (var i = first; i < min(first + 4u, params.numel); i++) {
    word |= u32(element(i)) << (8u * (i - first));
  }
  y[id.x] = word;
}
