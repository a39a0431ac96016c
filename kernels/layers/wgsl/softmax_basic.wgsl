// Softmax. A workgroup takes a row, and reads it three times, a value at a time.

alias Reduced = f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = group.y;
  var highest = read_x(row, 0u);
  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    highest = max(highest, read_x(row, column));
  }
  highest = team_max(thread, highest);

  var total = 0.0;
  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    total += exp(read_x(row, column) - highest);
  }
  total = team_sum(thread, total);

  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    write_y(row, column, exp(read_x(row, column) - highest) / total);
  }
}
