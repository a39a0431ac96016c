// A faster form of compare.wgsl for f16 and bf16.

// Two floats are compared at once, one in each half of a word, with the answers in the sign bits.
// No sum here carries from one half into the other.
const MAGNITUDES = 0x7fff7fffu;
const SIGNS = 0x80008000u;

fn pair_is_nan(pair: u32) -> u32 {
  return (pair & MAGNITUDES) + (0x7fffu - INFINITY) * 0x10001u;
}

fn pair_has_magnitude(pair: u32) -> u32 {
  return (pair & MAGNITUDES) + MAGNITUDES;
}

fn pair_is_larger(left: u32, right: u32) -> u32 {
  return ~((right | SIGNS) - (left & MAGNITUDES));
}

fn pair_is_less(left: u32, right: u32) -> u32 {
  return (left & ~right & pair_has_magnitude(left | right)) |
    (left & right & pair_is_larger(left, right)) |
    (~left & ~right & pair_is_larger(right, left));
}

fn pair_ne(left: u32, right: u32) -> u32 {
  let differs = pair_has_magnitude(left ^ right) | (left ^ right);
  return (differs & pair_has_magnitude(left | right)) | pair_is_nan(left);
}

fn pair_eq(left: u32, right: u32) -> u32 {
  return ~pair_ne(left, right);
}

fn pair_lt(left: u32, right: u32) -> u32 {
  return pair_is_less(left, right) & ~(pair_is_nan(left) | pair_is_nan(right));
}

fn pair_le(left: u32, right: u32) -> u32 {
  return ~(pair_is_less(right, left) | pair_is_nan(left) | pair_is_nan(right));
}

fn pair_gt(left: u32, right: u32) -> u32 {
  return pair_lt(right, left);
}

fn pair_ge(left: u32, right: u32) -> u32 {
  return pair_le(right, left);
}

fn apply_pair(left: u32, right: u32) -> u32 {
  return (PAIR_COMPARISON(left, right) & SIGNS) >> 15u;
}
