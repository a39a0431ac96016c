// One column of a token's normalised projection. `part` picks the scale.
fn logit(token: u32, column: u32, part: u32) -> f32 {
  var sum = 0.0;
  var squares = 0.0;
  for (var k = 0u; k < params.features; k++) {
    let value = load_x(token * params.features + k);
    sum += value * load_weight(column * params.features + k);
    squares += value * value;
  }
  let norm = sqrt(squares / f32(params.features) + params.norm_eps);
  return load_scale(part) * sum / norm + load_base(column);
}

fn sigmoid(z: f32) -> f32 {
  return 1.0 / (1.0 + exp(-z));
}
