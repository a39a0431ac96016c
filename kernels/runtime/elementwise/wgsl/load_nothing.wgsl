// Stands in for the second input of an operation that has one.
fn OPERAND_load(position: u32, stride: u32, count: u32) -> OPERAND_Quad {
  return OPERAND_Quad();
}
