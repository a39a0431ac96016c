// Elements of a word or more, at any stride.
alias y_Unit = y_Element;

fn y_store(position: u32, stride: u32, count: u32, quad: y_Quad) {
  y[position] = quad[0];
  if count > 1u { y[position + stride] = quad[1]; }
  if count > 2u { y[position + 2u * stride] = quad[2]; }
  if count > 3u { y[position + 3u * stride] = quad[3]; }
}
