fn combine(kind: u32, held: Word, value: Word) -> Word {
  return narrow_pair(widen_pair(held) + widen_pair(value));
}
