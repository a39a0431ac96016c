// Stores the first `count` elements of a quad in the output OPERAND, which the kernel binds as an
// array of OPERAND_Unit.

#if BITS < 32 && !VECTOR
// Elements narrower than a word, unaligned or strided. Other invocations write the rest of each
// word, so only atomics leave the neighbours intact.
alias OPERAND_Unit = atomic<u32>;

const OPERAND_PER_WORD = 32u / OPERAND_BITS;

fn OPERAND_unit(index: u32) -> u32 {
  return atomicLoad(&OPERAND[index]);
}

fn OPERAND_store(position: u32, stride: u32, count: u32, quad: vec4u) {
  // Elements that share a word are gathered, so that each word is touched once.
  var mask = 0u;
  var bits = 0u;
  for (var lane = 0u; lane < 4u; lane++) { // unrolled
    if lane < count {
      let at = position + lane * stride;
      let shift = at % OPERAND_PER_WORD * OPERAND_BITS;
      mask |= ((1u << OPERAND_BITS) - 1u) << shift;
      bits |= quad[lane] << shift;
      if lane + 1u == count || (at + stride) / OPERAND_PER_WORD != at / OPERAND_PER_WORD {
        atomicAnd(&OPERAND[at / OPERAND_PER_WORD], ~mask);
        atomicOr(&OPERAND[at / OPERAND_PER_WORD], bits);
        mask = 0u;
        bits = 0u;
      }
    }
  }
}
#else
fn OPERAND_unit(index: u32) -> OPERAND_Unit {
  return OPERAND[index];
}
#endif

#if VECTOR
// Adjacent, aligned elements: one store.
alias OPERAND_Unit = OPERAND_Packed;

fn OPERAND_store(position: u32, stride: u32, count: u32, quad: OPERAND_Quad) {
  var merged = quad;
  if count < 4u {
    // Rows start on quads, so no other invocation writes what follows this row's end.
    let old = OPERAND_unpack(OPERAND[position / 4u]);
    merged[3] = old[3];
    if count < 3u { merged[2] = old[2]; }
    if count < 2u { merged[1] = old[1]; }
  }
  OPERAND[position / 4u] = OPERAND_pack(merged);
}
#elif BITS >= 32
// Whole words, at any stride.
alias OPERAND_Unit = OPERAND_Element;

fn OPERAND_store(position: u32, stride: u32, count: u32, quad: OPERAND_Quad) {
  OPERAND[position] = quad[0];
  if count > 1u { OPERAND[position + stride] = quad[1]; }
  if count > 2u { OPERAND[position + 2u * stride] = quad[2]; }
  if count > 3u { OPERAND[position + 3u * stride] = quad[3]; }
}
#endif
