// a and b have the same shape here; broadcasting would index each by its own strides.
fn element(i: u32) -> bool {
  return load_a(i) FORMULA load_b(i);
}
