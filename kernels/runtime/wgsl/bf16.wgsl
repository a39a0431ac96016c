fn widen_pair(word: u32) -> vec2f {
  return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

fn narrow_pair(pair: vec2f) -> u32 {
  let bits = bitcast<vec2u>(pair);
  // A GPU's own NaN has every mantissa bit set, and rounding would carry it into the sign.
  // Capping the magnitude keeps it a NaN.
  let capped = min(bits, (bits & vec2u(0x80000000u)) | vec2u(0x7fff0000u));
  let rounded = capped + vec2u(0x7fffu) + ((capped >> vec2u(16u)) & vec2u(1u));
  return (rounded.x >> 16u) | (rounded.y & 0xffff0000u);
}
