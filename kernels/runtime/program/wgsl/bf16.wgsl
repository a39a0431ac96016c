// Converts between a word of two bf16 values and f32. F32_INPUTS says whether the kernel reads f32.

fn widen_pair(word: u32) -> vec2f {
  return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

fn narrow_pair(pair: vec2f) -> u32 {
  // Rounding a NaN with a full mantissa, as NVIDIA's has, would carry out of it. Capping it first
  // keeps it a NaN. A negative one can only have come in as an f32.
  var capped = bitcast<vec2u>(min(bitcast<vec2i>(pair), vec2i(0x7fff0000)));
  if F32_INPUTS { capped = min(capped, vec2u(0xffff0000u)); }
  let rounded = capped + vec2u(0x7fffu) + ((capped >> vec2u(16u)) & vec2u(1u));
  return (rounded.x >> 16u) | (rounded.y & 0xffff0000u);
}
