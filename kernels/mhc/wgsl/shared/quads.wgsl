// Moves quads, which are four neighbouring values, of the tensor OPERAND, as they are stored.
// `position` counts values. At the end of a row only `count` of the four exist, and a load repeats
// the last. A kernel binds the tensor as array<OPERAND_Unit>.

#if HALF
alias OPERAND_Quad = vec2u;
#else
alias OPERAND_Quad = vec4u;
#endif

#if VECTORS
// Rows are whole, aligned quads.
alias OPERAND_Unit = OPERAND_Quad;

fn OPERAND_load(position: u32, count: u32) -> OPERAND_Quad {
  return OPERAND[position / 4u];
}
#else
#if HALF && WRITTEN
// Another invocation may write the other half of a word.
alias OPERAND_Unit = atomic<u32>;
#else
alias OPERAND_Unit = u32;
#endif

fn OPERAND_value(position: u32) -> u32 {
#if HALF && WRITTEN
  return extractBits(atomicLoad(&OPERAND[position / 2u]), position % 2u * 16u, 16u);
#elif HALF
  return extractBits(OPERAND[position / 2u], position % 2u * 16u, 16u);
#else
  return OPERAND[position];
#endif
}

fn OPERAND_load(position: u32, count: u32) -> OPERAND_Quad {
  var values: vec4u;
  for (var i = 0u; i < 4u; i++) { // unrolled
    values[i] = OPERAND_value(position + min(i, count - 1u));
  }
#if HALF
  return values.xz | (values.yw << vec2u(16u));
#else
  return values;
#endif
}
#endif

#if WRITTEN
fn OPERAND_store(position: u32, count: u32, quad: OPERAND_Quad) {
#if VECTORS
  OPERAND[position / 4u] = quad;
#elif HALF
  // The values of one word are gathered, so that each word is touched once.
  var mask = 0u;
  var bits = 0u;
  for (var i = 0u; i < 4u; i++) { // unrolled
    if i < count {
      let shift = (position + i) % 2u * 16u;
      mask |= 0xffffu << shift;
      bits |= extractBits(quad[i / 2u], i % 2u * 16u, 16u) << shift;
      if i + 1u == count || shift > 0u {
        atomicAnd(&OPERAND[(position + i) / 2u], ~mask);
        atomicOr(&OPERAND[(position + i) / 2u], bits);
        mask = 0u;
        bits = 0u;
      }
    }
  }
#else
  for (var i = 0u; i < 4u; i++) { // unrolled
    if i < count { OPERAND[position + i] = quad[i]; }
  }
#endif
}
#endif
