enable subgroups;

fn advance(value: Value, factor: Value, addend: Value) -> Value {
  return subgroupShuffleXor(value, 1u) + addend;
}
