// As math_f32.wgsl, in f64. All is built from arithmetic, because drivers compile f64 `exp` and
// `tanh` and then return garbage.

alias Real = f64;

// The slope or alpha.
@group(0) @binding(4) var<uniform> coefficient: f64;

// Past this, every tail below has underflowed to zero.
const SATURATION = 800.0lf;

const SIGN_BIT = 0x8000000000000000lu;
const INFINITY_BITS = 0x7ff0000000000000lu;
// ln 2, split so that its product with a whole exponent is exact.
const LN2_HIGH = 0.6931471803691238lf;
const LN2_LOW = 1.9082149292705877e-10lf;

fn is_nan(x: f64) -> bool {
  return (bitcast<u64>(x) & ~SIGN_BIT) > INFINITY_BITS;
}

// True from −0 to −∞; false for NaN.
fn is_negative(x: f64) -> bool {
  return bitcast<u64>(x) - SIGN_BIT <= INFINITY_BITS;
}

fn signed_zero(x: f64) -> f64 {
  return bitcast<f64>(bitcast<u64>(x) & SIGN_BIT);
}

// e^r − 1 for |r| ≤ ln 2 / 2, by its Taylor series.
fn expm1_series(r: f64) -> f64 {
  var p = 1.0lf / 6227020800.0lf;
  p = fma(p, r, 1.0lf / 479001600.0lf);
  p = fma(p, r, 1.0lf / 39916800.0lf);
  p = fma(p, r, 1.0lf / 3628800.0lf);
  p = fma(p, r, 1.0lf / 362880.0lf);
  p = fma(p, r, 1.0lf / 40320.0lf);
  p = fma(p, r, 1.0lf / 5040.0lf);
  p = fma(p, r, 1.0lf / 720.0lf);
  p = fma(p, r, 1.0lf / 120.0lf);
  p = fma(p, r, 1.0lf / 24.0lf);
  p = fma(p, r, 1.0lf / 6.0lf);
  p = fma(p, r, 0.5lf);
  return fma(p * r, r, r);
}

fn power_of_half(exponent: u32) -> f64 {
  return bitcast<f64>(u64(1023u - exponent) << 52u);
}

// scale·e^(−a) for a ≥ 0. The power of two comes last, so a subnormal result is rounded once.
fn scaled_decay(a: f64, scale: f64) -> f64 {
  let bounded = min(a, SATURATION);
  let halvings = u32(fma(bounded, 1.4426950408889634lf, 0.5lf));
  let r = fma(f64(halvings), LN2_LOW, fma(f64(halvings), LN2_HIGH, -bounded));
  let near_one = fma(scale, expm1_series(r), scale);
  // Two steps, as one power would underflow. The select keeps the compiler from joining them.
  let first = min(halvings, 512u);
  let partial = near_one * power_of_half(first);
  return select(partial, partial * power_of_half(halvings - first), halvings > 512u);
}

// e^x − 1 for x ≤ 0.
fn expm1(x: f64) -> f64 {
  return select(scaled_decay(abs(x), 1.0lf) - 1.0lf, expm1_series(x), x > -0.34lf);
}

// A tail is `scale` times a gate at −a, for a ≥ 0.
fn logistic_tail(a: f64, scale: f64) -> f64 {
  return scaled_decay(a, scale / (1.0lf + scaled_decay(a, 1.0lf)));
}

// (1 + tanh(u)) / 2 is the logistic function of 2u.
fn tanh_tail(a: f64, scale: f64) -> f64 {
  return logistic_tail(a * fma(0.07135481627260025lf, a * a, 1.5957691216057308lf), scale);
}

// The normal distribution's tail is e^(−a²/2)·t·P(t), with t = 1/(1 + p·a). P is a Chebyshev fit
// over a ≤ 39, with a relative error of 4e-15.
fn normal_tail(a: f64, scale: f64) -> f64 {
  let t = 1.0lf / fma(a, 0.21875lf, 1.0lf);
  var p = 0.002070935625091301lf;
  p = fma(p, t, -0.020899258125744585lf);
  p = fma(p, t, 0.09456808767680401lf);
  p = fma(p, t, -0.25199065137569276lf);
  p = fma(p, t, 0.43910102704733756lf);
  p = fma(p, t, -0.5329578171665078lf);
  p = fma(p, t, 0.47955816061956236lf);
  p = fma(p, t, -0.3358033360208949lf);
  p = fma(p, t, 0.17659205450584362lf);
  p = fma(p, t, -0.0752749935574146lf);
  p = fma(p, t, 0.0338649473723517lf);
  p = fma(p, t, 0.012807600200961888lf);
  p = fma(p, t, 0.034870465225889595lf);
  p = fma(p, t, 0.04828528136730408lf);
  p = fma(p, t, 0.06283892465963868lf);
  p = fma(p, t, 0.07473850961986456lf);
  p = fma(p, t, 0.08309281944301156lf);
  p = fma(p, t, 0.08726861896472944lf);
  p = fma(p, t, 0.087268623917865lf);
  return scaled_decay(0.5lf * a * a, scale * t * p);
}
