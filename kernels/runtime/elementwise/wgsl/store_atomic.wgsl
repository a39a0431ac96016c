// Elements narrower than a word, unaligned or strided. Other invocations write the rest of each
// word, so only atomics leave the neighbours intact.
@group(0) @binding(3) var<storage, read_write> y: array<atomic<u32>>;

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
