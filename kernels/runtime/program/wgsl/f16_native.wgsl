// Converts between a word of two f16 values and f32, on a device whose own conversion rounds to
// nearest even and keeps subnormals.

fn widen_pair(word: u32) -> vec2f {
  return unpack2x16float(word);
}

fn narrow_pair(pair: vec2f) -> u32 {
  return pack2x16float(pair);
}
