fn activate(x: Real) -> Real {
  return select(x, coefficient * x, is_negative(x));
}
