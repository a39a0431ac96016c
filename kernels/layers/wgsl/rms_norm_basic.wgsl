// RMS norm. A workgroup takes a row, and reads it twice, a value at a time.

alias Reduced = f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = group.y;
  var squares = 0.0;
  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    let value = read_x(row, column);
    squares += value * value;
  }
  let factor = inverseSqrt(team_sum(thread, squares) / params.length + params.eps);

  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    write_y(row, column, read_x(row, column) * factor * read_weight(0u, column));
  }
}
