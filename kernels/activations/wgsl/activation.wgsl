// An activation, on a number and on the bits of each dtype.

fn activate(x: Real) -> Real {
#if RELU
  return select(x, Real(0), is_negative(x));
#elif LEAKY_RELU
  return select(x, coefficient * x, is_negative(x));
#elif ELU
  return select(x, coefficient * expm1(x), is_negative(x));
#elif SIGMOID
  let tail = logistic_tail(min(abs(x), SATURATION), Real(1));
  return select(select(1 - tail, tail, x < 0), x, is_nan(x));
#else
  // silu and both gelus are x·gate(x), with gate(x) = 1 − gate(−x). That equals
  // relu(x) − |x|·gate(−|x|), a form that loses no digits in either tail, and never multiplies an
  // infinity by zero.
  let magnitude = min(abs(x), SATURATION);
  return select(x, signed_zero(x), is_negative(x)) - GATE_TAIL(magnitude, magnitude);
#endif
}

#if BITS == 16
// f16 and bf16: two to a word, computed in f32.
fn apply_word(word: u32) -> u32 {
  let pair = widen_pair(word);
  return narrow_pair(vec2f(activate(pair.x), activate(pair.y)));
}

fn apply(element: u32, unused: u32) -> u32 {
  return narrow_pair(vec2f(activate(widen_pair(element).x), 0.0));
}
#elif BITS == 32
fn apply_word(word: u32) -> u32 {
  return bitcast<u32>(activate(bitcast<f32>(word)));
}

fn apply(element: u32, unused: u32) -> u32 {
  return apply_word(element);
}
#else
fn apply_word(words: vec2u) -> vec2u {
  let bits = bitcast<u64>(activate(bitcast<f64>((u64(words.y) << 32u) | u64(words.x))));
  return vec2u(u32(bits), u32(bits >> 32u));
}

fn apply(element: vec2u, unused: vec2u) -> vec2u {
  return apply_word(element);
}
#endif

fn apply_chunk(chunk: vec4u) -> vec4u {
#if BITS == 64
  return vec4u(apply_word(chunk.xy), apply_word(chunk.zw));
#else
  return vec4u(apply_word(chunk.x), apply_word(chunk.y), apply_word(chunk.z), apply_word(chunk.w));
#endif
}
