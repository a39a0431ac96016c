// Every element works out its token's gates again: the first thing to improve.
fn element(i: u32) -> f32 {
  let width = params.features / params.stream_count;
  let token = i / width;
  var sum = 0.0;
  for (var stream = 0u; stream < params.stream_count; stream++) {
    let gate = sigmoid(logit(token, stream, 0u)) + params.eps;
    sum += gate * load_x(token * params.features + stream * width + i % width);
  }
  return sum;
}
