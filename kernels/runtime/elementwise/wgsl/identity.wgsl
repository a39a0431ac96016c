// The operation of a copy.

fn apply(element: a_Element, unused: b_Element) -> y_Element {
  return element;
}

fn apply_chunk(chunk: vec4u) -> vec4u {
  return chunk;
}
