fn element(i: u32) -> bool {
  return load_a(i) FORMULA load_b(i);
}
