// This workgroup's number. A grid too long for one dimension is folded into two.
fn flat_workgroup(id: vec3u, count: vec3u) -> u32 {
  return id.y * count.x + id.x;
}
