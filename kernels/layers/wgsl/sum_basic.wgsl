// The sum of each row. A workgroup takes a row, and reads it a value at a time.

alias Reduced = f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = group.y;
  var sum = 0.0;
  for (var column = thread; column < params.x_columns; column += WORKGROUP_SIZE) {
    sum += read_x(row, column);
  }
  sum = team_sum(thread, sum);
  if thread == 0u { write_y(row, 0u, sum); }
}
