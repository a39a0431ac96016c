fn element(i: u32) -> f32 {
  let value = load_x(i);
  FORMULA
}
