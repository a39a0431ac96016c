// Stores the first `count` elements of a quad in y, which the kernel binds as an array of y_Unit.

#if BITS < 32 && !VECTOR
// Elements narrower than a word, unaligned or strided. Other invocations write the rest of each
// word, so only atomics leave the neighbours intact.
alias y_Unit = atomic<u32>;

const y_PER_WORD = 32u / y_BITS;

fn y_unit(index: u32) -> u32 {
  return atomicLoad(&y[index]);
}

fn y_store(position: u32, stride: u32, count: u32, quad: vec4u) {
  // Elements that share a word are gathered, so that each word is touched once.
  var mask = 0u;
  var bits = 0u;
  for (var lane = 0u; lane < 4u; lane++) { // unrolled
    if lane < count {
      let at = position + lane * stride;
      let shift = at % y_PER_WORD * y_BITS;
      mask |= ((1u << y_BITS) - 1u) << shift;
      bits |= quad[lane] << shift;
      if lane + 1u == count || (at + stride) / y_PER_WORD != at / y_PER_WORD {
        atomicAnd(&y[at / y_PER_WORD], ~mask);
        atomicOr(&y[at / y_PER_WORD], bits);
        mask = 0u;
        bits = 0u;
      }
    }
  }
}
#else
fn y_unit(index: u32) -> y_Unit {
  return y[index];
}
#endif

#if VECTOR
// Adjacent, aligned elements: one store.
alias y_Unit = y_Packed;

fn y_store(position: u32, stride: u32, count: u32, quad: y_Quad) {
  var merged = quad;
  if count < 4u {
    // Rows start on quads, so no other invocation writes what follows this row's end.
    let old = y_unpack(y[position / 4u]);
    merged[3] = old[3];
    if count < 3u { merged[2] = old[2]; }
    if count < 2u { merged[1] = old[1]; }
  }
  y[position / 4u] = y_pack(merged);
}
#elif BITS >= 32
// Whole words, at any stride.
alias y_Unit = y_Element;

fn y_store(position: u32, stride: u32, count: u32, quad: y_Quad) {
  y[position] = quad[0];
  if count > 1u { y[position + stride] = quad[1]; }
  if count > 2u { y[position + 2u * stride] = quad[2]; }
  if count > 3u { y[position + 3u * stride] = quad[3]; }
}
#endif
