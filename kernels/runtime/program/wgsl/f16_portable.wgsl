// Converts between a word of two f16 values and f32, with the same rounding on every device.

const F16_REBIAS = (127u - 15u) << 23u;

// Conversions on the bits: the built-in ones may truncate, flush subnormals and mishandle overflow.
fn widen_pair(word: u32) -> vec2f {
  let halves = vec2u(word & 0xffffu, word >> 16u);
  let magnitude = halves & vec2u(0x7fffu);
  let normal = (magnitude << vec2u(13u)) + vec2u(F16_REBIAS);
  let subnormal = bitcast<vec2u>(vec2f(magnitude) * 0x1p-24f);
  let finite = select(normal, subnormal, magnitude < vec2u(0x400u));
  let bits = select(finite, normal + vec2u(F16_REBIAS), magnitude >= vec2u(0x7c00u));
  return bitcast<vec2f>(bits | ((halves ^ magnitude) << vec2u(16u)));
}

fn narrow_pair(pair: vec2f) -> u32 {
  let bits = bitcast<vec2u>(pair);
  let magnitude = bits & vec2u(0x7fffffffu);
  let tie_breaker = (magnitude >> vec2u(13u)) & vec2u(1u);
  let normal = (magnitude - vec2u(F16_REBIAS) + vec2u(0xfffu) + tie_breaker) >> vec2u(13u);
  // An f32 near 0.5 has the spacing of f16's subnormals, so the addition does the rounding.
  let subnormal = bitcast<vec2u>(bitcast<vec2f>(magnitude) + 0.5) - vec2u(0x3f000000u);
  let number = select(min(normal, vec2u(0x7c00u)), subnormal, magnitude < vec2u(0x38800000u));
  let halves = select(number, vec2u(0x7e00u), magnitude > vec2u(0x7f800000u)) |
    ((bits ^ magnitude) >> vec2u(16u));
  return halves.x | (halves.y << 16u);
}
