// What the emulated products share. They compute D = A·B + C on a square tile of SIDE. A row of A,
// or a column of B, is DEPTH words, in which several values may be packed. The workgroup's first 64
// lanes supply A and B, two words of each; every lane has its own elements of C and D.

#if F16
enable f16;
#endif

alias Word = WORD;
alias Sum = SUM;

// A word of A and one of B, for the workgroup that begins at `first_lane`.
fn words_at(first_lane: u32, index: u32) -> vec2<Word> {
  let owner = first_lane + index / 2u;
  return vec2(operands[owner].a[index % 2u], operands[owner].b[index % 2u]);
}

// The row and the column of one of a lane's elements.
fn position(local: u32, element: u32) -> vec2u {
  let index = local * ELEMENTS + element;
  return vec2u(index / SIDE, index) % SIDE;
}

// Adds the products of the values in two words.
fn accumulate(a: Word, b: Word, sum: Sum) -> Sum {
#if F16
  return sum + dot(vec2f(vec2<f16>(unpack2x16float(a))), vec2f(vec2<f16>(unpack2x16float(b))));
#elif BF16
  return sum + dot(widen_pair(a), widen_pair(b));
#elif INT8
  return sum + dot4I8Packed(a, b);
#elif FP8
  var total = sum;
  for (var shift = 0u; shift < 32u; shift += 8u) {
    let left = bitcast<f32>(decode_float8((a >> shift) & 0xffu, false));
    total = fma(left, bitcast<f32>(decode_float8((b >> shift) & 0xffu, false)), total);
  }
  return total;
#else
  return fma(a, b, sum);
#endif
}
