// A quad of the streams as it is stored, and its conversion to and from f32.

alias Octet = array<Quad, 2>;

#if HALF
alias Quad = vec2u;

fn decode(quad: Quad) -> vec4f {
  return vec4f(widen_pair(quad.x), widen_pair(quad.y));
}

fn encode(values: vec4f) -> Quad {
  return vec2u(narrow_pair(values.xy), narrow_pair(values.zw));
}

// The delayed step's blend waits in y for its norm. There it is f16, whose three more bits keep a
// bf16 result within 0.75 ULP. finish_delayed.wgsl deals with blends that f16 cannot hold.
fn encode_blend(values: vec4f) -> Quad {
  return vec2u(pack2x16float(values.xy), pack2x16float(values.zw));
}

fn decode_blend(quad: Quad) -> vec4f {
  return vec4f(unpack2x16float(quad.x), unpack2x16float(quad.y));
}
#else
alias Quad = vec4u;

fn decode(quad: Quad) -> vec4f {
  return bitcast<vec4f>(quad);
}

fn encode(values: vec4f) -> Quad {
  return bitcast<vec4u>(values);
}

fn encode_blend(values: vec4f) -> Quad {
  return encode(values);
}

fn decode_blend(quad: Quad) -> vec4f {
  return decode(quad);
}
#endif

// A quad as it is stored, and the f32s that this stands for.
struct Rounded {
  stored: Quad,
  values: vec4f,
}

// Rounds as `encode` does, for kernels whose arithmetic sets their time.
fn round_quad(exact: vec4f) -> Rounded {
#if FLOAT_ROUNDING
  // Like `encode`, this adds 0x7fff to the bits, and 1 more if bit 16 is set, and then truncates.
  // But it adds in floats, which NVIDIA does at twice the rate, and which keep a NaN or an infinity.
  // In units of the value's last place, `power` is 2^23, and `with_odd` adds 2^16 for that bit.
  let power = bitcast<vec4f>(bitcast<vec4u>(exact) & vec4u(0xff800000u));
  let with_odd = bitcast<vec4f>(bitcast<vec4u>(exact) & vec4u(0xff810000u));
  let sum = fma(with_odd, vec4f(0x80p-23f), fma(power, vec4f(0x7f7fp-23f), exact));
  let bits = bitcast<vec4u>(sum) & vec4u(0xffff0000u);
  return Rounded((bits.xz >> vec2u(16u)) | bits.yw, bitcast<vec4f>(bits));
#else
  let stored = encode(exact);
  return Rounded(stored, decode(stored));
#endif
}
