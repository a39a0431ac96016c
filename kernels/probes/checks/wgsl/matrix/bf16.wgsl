alias Sum = f32;

fn accumulate(a: Word, b: Word, sum: Sum) -> Sum {
  return sum + dot(widen_pair(a), widen_pair(b));
}
