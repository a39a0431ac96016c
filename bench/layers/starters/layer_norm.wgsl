// Every element works out its row's mean and variance again: the first thing to improve.
fn element(i: u32) -> f32 {
  let column = i % params.C;
  var sum = 0.0;
  for (var j = 0u; j < params.C; j++) {
    sum += load_x(i - column + j);
  }
  let mean = sum / f32(params.C);
  // The mean's rounding error matters when the spread is small. The offsets add up to it.
  var offsets = 0.0;
  var squares = 0.0;
  for (var j = 0u; j < params.C; j++) {
    let offset = load_x(i - column + j) - mean;
    offsets += offset;
    squares += offset * offset;
  }
  let error = offsets / f32(params.C);
  let variance = max(squares / f32(params.C) - error * error, 0.0);
  let normal = (load_x(i) - mean - error) * inverseSqrt(variance + params.eps);
  return normal * load_weight(column) + load_bias(column);
}
