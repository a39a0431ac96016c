fn blend(token: u32, channel: u32) -> f32 {
  let width = params.features / params.stream_count;
  var sum = 0.0;
  for (var stream = 0u; stream < params.stream_count; stream++) {
    let row = token * params.stream_count + stream;
    sum += load_pre(row) * load_x(row * width + channel);
  }
  return sum;
}

// Every element works out its token's norm again: the first thing to improve.
fn element(i: u32) -> f32 {
  let width = params.features / params.stream_count;
  var squares = 0.0;
  for (var channel = 0u; channel < width; channel++) {
    let value = blend(i / width, channel);
    squares += value * value;
  }
  let norm = sqrt(squares / f32(width) + params.norm_eps);
  return load_gain(i % width) * blend(i / width, i % width) / norm;
}

// The invocation at the start of each token also writes the gates of the next blend.
fn write_pre(i: u32) {
  let width = params.features / params.stream_count;
  if i % width != 0u {
    return;
  }
  for (var stream = 0u; stream < params.stream_count; stream++) {
    let gate = sigmoid(logit(i / width, stream, 0u)) + params.eps;
    nextPre[i / width * params.stream_count + stream] = gate;
  }
}
