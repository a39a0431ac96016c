// Layer norm. A workgroup takes a row, and reads it three times, a value at a time.

alias Reduced = f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = group.y;
  var sum = 0.0;
  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    sum += read_x(row, column);
  }
  let mean = team_sum(thread, sum) / params.length;

  // The mean's rounding error matters when the spread is small. The offsets add up to it.
  var offsets = 0.0;
  var squares = 0.0;
  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    let offset = read_x(row, column) - mean;
    offsets += offset;
    squares += offset * offset;
  }
  let error = team_sum(thread, offsets) / params.length;
  let variance = max(team_sum(thread, squares) / params.length - error * error, 0.0);
  let factor = inverseSqrt(variance + params.eps);

  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    let normal = (read_x(row, column) - mean - error) * factor;
    write_y(row, column, normal * read_weight(0u, column) + read_bias(0u, column));
  }
}
