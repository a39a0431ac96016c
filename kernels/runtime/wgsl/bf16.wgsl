fn widen_pair(word: u32) -> vec2f {
  return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

fn narrow_pair(pair: vec2f) -> u32 {
  // NVIDIA's NaN has every mantissa bit set, and rounding would carry it into the sign. Capping it
  // keeps it a NaN.
  let capped = bitcast<vec2u>(min(bitcast<vec2i>(pair), vec2i(0x7fff0000)));
  let rounded = capped + vec2u(0x7fffu) + ((capped >> vec2u(16u)) & vec2u(1u));
  return (rounded.x >> 16u) | (rounded.y & 0xffff0000u);
}
