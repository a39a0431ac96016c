// The types of the tensor OPERAND. An element is its bits, with zeros above them.

const OPERAND_BITS = BITS;
#if BITS == 64
// The low word, then the high word.
alias OPERAND_Element = vec2u;
alias OPERAND_Quad = array<vec2u, 4>;
#else
alias OPERAND_Element = u32;
// Four neighbouring elements.
alias OPERAND_Quad = vec4u;
#endif

// A packed quad is a quad as it lies in memory.
#if BITS == 8
alias OPERAND_Packed = u32;

fn OPERAND_unpack(packed: u32) -> vec4u {
  return (vec4u(packed) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
}

fn OPERAND_pack(quad: vec4u) -> u32 {
  return quad.x | (quad.y << 8u) | (quad.z << 16u) | (quad.w << 24u);
}

fn OPERAND_extract(word: u32, position: u32) -> u32 {
  return (word >> (position % 4u * 8u)) & 0xffu;
}
#elif BITS == 16
alias OPERAND_Packed = vec2u;

fn OPERAND_unpack(packed: vec2u) -> vec4u {
  return (packed.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
}

fn OPERAND_pack(quad: vec4u) -> vec2u {
  return quad.xz | (quad.yw << vec2u(16u));
}

fn OPERAND_extract(word: u32, position: u32) -> u32 {
  return (word >> (position % 2u * 16u)) & 0xffffu;
}
#elif BITS == 32
alias OPERAND_Packed = vec4u;

fn OPERAND_unpack(packed: vec4u) -> vec4u {
  return packed;
}

fn OPERAND_pack(quad: vec4u) -> vec4u {
  return quad;
}
#elif BITS == 64
alias OPERAND_Packed = array<vec4u, 2>;

fn OPERAND_unpack(packed: OPERAND_Packed) -> OPERAND_Quad {
  return array(packed[0].xy, packed[0].zw, packed[1].xy, packed[1].zw);
}

fn OPERAND_pack(quad: OPERAND_Quad) -> OPERAND_Packed {
  return array(vec4u(quad[0], quad[1]), vec4u(quad[2], quad[3]));
}
#endif
