// Streams stored as f32.

fn decode(packed: vec4u) -> vec4f {
  return bitcast<vec4f>(packed);
}

fn encode(values: vec4f) -> vec4u {
  return bitcast<vec4u>(values);
}
