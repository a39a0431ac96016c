// The arithmetic of the activations, in f32.

alias Real = f32;

// The slope or alpha.
@group(0) @binding(4) var<uniform> coefficient: f32;

// Whether exponents carry their rounding errors along. A 16-bit result would not show the
// difference, and has no time for it.
const PRECISE = IS_F32;

// Past this, every tail below has underflowed to zero.
const SATURATION = 128.0;

// log2(e), and what f32 drops of it.
const LOG2_E = vec2f(1.4426950216293335, 1.925963e-8);

// On the bits, since drivers assume that no float is NaN.
fn is_nan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

// True from −0 to −∞, and false for NaN. It tests the bits, since drivers assume there is no NaN.
fn is_negative(x: f32) -> bool {
  return bitcast<i32>(x) <= bitcast<i32>(0xff800000u);
}

// A zero with the sign of x, made so that the compiler cannot drop the sign.
fn signed_zero(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) & 0x80000000u);
}

// 2^(−a·b) for a, b ≥ 0, where b is a value and its rounding error.
fn exp2_negated_product(a: f32, b: vec2f) -> f32 {
  if !PRECISE { return exp2(-a * b.x); }
  // Taking the whole part out within the fma keeps the fraction's low bits.
  let whole = min(round(a * b.x), 127.0);
  let fraction = fma(a, b.y, fma(a, b.x, -whole));
  return exp2(-fraction) * bitcast<f32>((127u - u32(whole)) << 23u);
}

// e^x − 1 for x ≤ 0.
fn expm1(x: f32) -> f32 {
  let far = exp2(max(x, -SATURATION) * LOG2_E.x) - 1.0;
  if !PRECISE { return select(far, x * fma(x, fma(x, 1.0 / 6.0, 0.5), 1.0), x > -0.05); }
  var series = fma(x, 1.0 / 40320.0, 1.0 / 5040.0);
  series = fma(series, x, 1.0 / 720.0);
  series = fma(series, x, 1.0 / 120.0);
  series = fma(series, x, 1.0 / 24.0);
  series = fma(series, x, 1.0 / 6.0);
  series = fma(series, x, 0.5);
  return select(far, fma(series * x, x, x), x > -0.5);
}

// A tail is `scale` times a gate at −a, for a ≥ 0.
fn logistic_tail(a: f32, scale: f32) -> f32 {
  let e = exp2_negated_product(a, LOG2_E);
  return scale * e / (1.0 + e);
}

// (1 + tanh(u)) / 2 is the logistic function of 2u, here 2u·log2(e) = a·(LINEAR + CUBIC·a²).
fn tanh_tail(a: f32, scale: f32) -> f32 {
  const LINEAR = vec2f(2.302208185195923, 1.2948402e-8);
  const CUBIC = vec2f(0.10294324159622192, -2.0161984e-9);
  let square = a * a;
  let rate = fma(CUBIC.x, square, LINEAR.x);
  let rate_error = fma(CUBIC.x, square, LINEAR.x - rate) +
    fma(CUBIC.x, fma(a, a, -square), fma(CUBIC.y, square, LINEAR.y));
  let e = exp2_negated_product(a, vec2f(rate, rate_error));
  return scale * e / (1.0 + e);
}

// The normal distribution's tail is e^(−a²/2)·t·P(t), with t = 1/(1 + p·a). P is a Chebyshev fit
// over a ≤ 14.5, with a relative error of 7e-8, or 7e-6 in the short form.
fn normal_tail(a: f32, scale: f32) -> f32 {
  const HALF_LOG2_E = 0.5 * LOG2_E;
  let rate = a * HALF_LOG2_E.x;
  let rate_error = fma(a, HALF_LOG2_E.y, fma(a, HALF_LOG2_E.x, -rate));
  let t = 1.0 / fma(a, select(0.3125f, 0.21875f, PRECISE), 1.0);
  var p: f32;
  if PRECISE {
    p = fma(t, -0.04181627135, 0.12070989395);
    p = fma(p, t, -0.04645018138);
    p = fma(p, t, 0.06828347655);
    p = fma(p, t, 0.07480676100);
    p = fma(p, t, 0.06371187277);
    p = fma(p, t, 0.08676529353);
    p = fma(p, t, 0.08668351080);
    p = fma(p, t, 0.08730562541);
  } else {
    p = fma(t, -0.07319634839, 0.17288145779);
    p = fma(p, t, 0.02155123790);
    p = fma(p, t, 0.13219655793);
    p = fma(p, t, 0.12171835548);
    p = fma(p, t, 0.12484529427);
  }
  return scale * t * p * exp2_negated_product(a, vec2f(rate, rate_error));
}
