fn activate(x: Real) -> Real {
  return select(x, coefficient * expm1(x), is_negative(x));
}
