fn activate(x: Real) -> Real {
  return select(x, Real(0), is_negative(x));
}
