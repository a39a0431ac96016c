// A quad of the streams as it is stored, and its conversion to and from f32.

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
