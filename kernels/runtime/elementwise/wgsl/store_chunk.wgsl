// A chunk is 16 bytes, the widest load. A ragged end is merged here, since a second dispatch for
// it would cost more than a microsecond.
fn store_unit(index: u32, chunk: vec4u) {
  if is_whole(index) {
    y[index] = chunk;
  } else if index < params.end {
    let at = index * 16u + vec4u(0u, 4u, 8u, 12u);
    let mask = vec4u(bits_in_run(at.x), bits_in_run(at.y), bits_in_run(at.z), bits_in_run(at.w));
    y[index] = (chunk & mask) | (y[index] & ~mask);
  }
}
