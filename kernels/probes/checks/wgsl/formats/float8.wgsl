// 8-bit floats with FRACTION_BITS bits of fraction, in integer arithmetic on an f32's bits. OCP's
// E5M2 has infinities and its E4M3 one NaN a sign. FNUZ has a bias one higher, no infinities, and
// its only NaN where −0 would be.

const F32_NAN = 0x7fc00000u;
const F32_INFINITY = 0x7f800000u;
const DROPPED_BITS = 23u - FRACTION_BITS;

fn bias_of(fnuz: bool) -> u32 {
  return (1u << (6u - FRACTION_BITS)) - u32(!fnuz);
}

fn largest_code(fnuz: bool) -> u32 {
  return select(select(0x7eu, 0x7bu, FRACTION_BITS == 2u), 0x7fu, fnuz);
}

fn decode_float8(code: u32, fnuz: bool) -> u32 {
  let sign_bit = (code & 0x80u) << 24u;
  let magnitude = code & 0x7fu;
  if (fnuz && code == 0x80u) {
    return F32_NAN;
  }
  if (magnitude > largest_code(fnuz)) {
    return select(F32_NAN, sign_bit | F32_INFINITY, magnitude == 0x7cu);
  }
  if (magnitude == 0u) {
    return sign_bit;
  }
  // A subnormal moves up until its leading bit is the implicit one.
  let shift = FRACTION_BITS - min(firstLeadingBit(magnitude), FRACTION_BITS);
  return sign_bit |
    ((magnitude << (DROPPED_BITS + shift)) + ((127u - bias_of(fnuz) - shift) << 23u));
}

// Rounds to nearest even. What is too large becomes infinity if the format has one, else NaN.
fn encode_float8(bits: u32, fnuz: bool) -> u32 {
  let sign_bit = (bits >> 24u) & 0x80u;
  let exponent = (bits >> 23u) & 0xffu;
  let least_exponent = 128u - bias_of(fnuz);
  let significand = (bits & 0x7fffffu) | 0x800000u;
  let shift = min(DROPPED_BITS + least_exponent - min(exponent, least_exponent), 26u);
  let rounded = (significand + (1u << (shift - 1u)) - 1u + ((significand >> shift) & 1u)) >> shift;
  let magnitude = rounded + ((max(exponent, least_exponent) - least_exponent) << FRACTION_BITS);
  if (magnitude <= largest_code(fnuz)) {
    return select(sign_bit | magnitude, 0u, fnuz && magnitude == 0u);
  }
  if (!fnuz && FRACTION_BITS == 2u && (bits & 0x7fffffffu) <= F32_INFINITY) {
    return sign_bit | 0x7cu;
  }
  return select(0x7fu, 0x80u, fnuz);
}
