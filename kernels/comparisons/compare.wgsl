// The operation of a comparison, on the bits of each dtype.

#if BITS == 64
// i64 and f64, as a low and a high word, so that they need no 64-bit support.
const FLOAT = IS_FLOAT;

fn magnitude(bits: vec2u) -> vec2u {
  return vec2u(bits.x, bits.y & 0x7fffffffu);
}

fn is_below(left: vec2u, right: vec2u) -> bool {
  return select(i32(left.y) < i32(right.y), left.x < right.x, left.y == right.y);
}

// Two's complement. A float's sign and magnitude are converted to it, which makes −0 equal 0.
fn rank(bits: vec2u) -> vec2u {
  let size = magnitude(bits);
  let negated = vec2u(0u - size.x, ~size.y + u32(size.x == 0u));
  return select(bits, negated, FLOAT & (bits.y != size.y));
}

fn is_ordered(left: vec2u, right: vec2u) -> bool {
  const INFINITY = vec2u(0u, 0x7ff00000u);
  return !(FLOAT & (is_below(INFINITY, magnitude(left)) | is_below(INFINITY, magnitude(right))));
}

fn is_equal(left: vec2u, right: vec2u) -> bool {
  return all(rank(left) == rank(right));
}

fn is_less(left: vec2u, right: vec2u) -> bool {
  return is_below(rank(left), rank(right));
}
#elif IS_FLOAT
// Floats of up to 32 bits, compared as integers: a driver's own comparison may flush subnormals
// and ignore NaN.
const SIGN = 1u << (a_BITS - 1u);
const INFINITY = INFINITY_BITS;

fn is_ordered(left: u32, right: u32) -> bool {
  return max(left & (SIGN - 1u), right & (SIGN - 1u)) <= INFINITY;
}

fn is_equal(left: u32, right: u32) -> bool {
  let both_zero = ((left | right) & (SIGN - 1u)) == 0u;
  return (left == right) | both_zero;
}

// Sign and magnitude as two's complement, in which −0 is 0.
fn rank(bits: u32) -> i32 {
  return select(i32(bits), i32(SIGN - bits), bits >= SIGN);
}

fn is_less(left: u32, right: u32) -> bool {
  return rank(left) < rank(right);
}
#else
// Integers of up to 32 bits. Flipping the sign bit gives signed values an unsigned order.
const SIGNED = IS_SIGNED;
const FLIP = select(0u, 1u << (a_BITS - 1u), SIGNED);

fn is_ordered(left: u32, right: u32) -> bool {
  return true;
}

fn is_equal(left: u32, right: u32) -> bool {
  return left == right;
}

fn is_less(left: u32, right: u32) -> bool {
  return (left ^ FLIP) < (right ^ FLIP);
}
#endif

// Comparisons use `&`, not `&&`, to stay free of branches.
fn eq(left: a_Element, right: a_Element) -> bool {
  // Of two equal values, both are NaN or neither is.
  return is_ordered(left, left) & is_equal(left, right);
}

fn ne(left: a_Element, right: a_Element) -> bool {
  return !eq(left, right);
}

fn lt(left: a_Element, right: a_Element) -> bool {
  return is_ordered(left, right) & is_less(left, right);
}

fn le(left: a_Element, right: a_Element) -> bool {
  return is_ordered(left, right) & !is_less(right, left);
}

fn gt(left: a_Element, right: a_Element) -> bool {
  return lt(right, left);
}

fn ge(left: a_Element, right: a_Element) -> bool {
  return le(right, left);
}

fn apply(left: a_Element, right: b_Element) -> u32 {
  return u32(COMPARISON(left, right));
}
