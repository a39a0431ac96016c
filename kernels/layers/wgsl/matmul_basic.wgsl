// y = a·b. An invocation sums one element of y, reading a and b a value at a time.
// Like every product here, it sums only span number group.z of K, into that plane of y.

@compute @workgroup_size(COLUMNS, ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let row = group.x * ROWS + thread.y;
  let column = group.y * COLUMNS + thread.x;
  if !y_has(row, column) { return; }

  var sum = 0.0;
  let end = min((group.z + 1u) * params.span, params.a_columns);
  for (var k = group.z * params.span; k < end; k++) {
#if TRANSPOSED
    sum += read_a(row, k) * read_b(column, k);
#else
    sum += read_a(row, k) * read_b(k, column);
#endif
  }
  write_y(group.z, row, column, sum);
}
