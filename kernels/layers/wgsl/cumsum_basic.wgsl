// The running sums of each row. A workgroup takes a row, and each invocation a run of it. It adds
// its run up, adds the totals of the runs before it, and then reads its run again.

alias Reduced = f32;

var<workgroup> totals: array<f32, WORKGROUP_SIZE>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = group.y;
  let run = (params.x_columns + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
  let end = min((thread + 1u) * run, params.x_columns);
  var total = 0.0;
  for (var column = thread * run; column < end; column++) {
    total += read_x(row, column);
  }
  totals[thread] = total;
  workgroupBarrier();

  var before = 0.0;
  for (var earlier = 0u; earlier < thread; earlier++) {
    before += totals[earlier];
  }
  var sum = 0.0;
  for (var column = thread * run; column < end; column++) {
    sum += read_x(row, column);
    write_y(row, column, before + sum);
  }
}
