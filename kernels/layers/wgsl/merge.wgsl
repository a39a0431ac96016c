// Joins the results of a kernel whose sums were split among workgroups. A team of LANES invocations
// takes a quad of y. Plane p of split s is plane s × planes + p of `partials`.
//
// A product's splits are added up. Attention's are averaged, each weighted by its share of the
// softmax, which `measures` gives as a reference score and the sum of the weights relative to it.

alias Reduced = vec4f;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  invocation: Invocation,
) {
  let thread = thread_of(invocation);
  let team = flat_workgroup(group, groups) * (WORKGROUP_SIZE / LANES) + thread / LANES;
  let row_quads = (params.y_columns + 3u) / 4u;
  let column = team % row_quads * 4u;
  let row = team / row_quads % params.y_rows;
  let plane = team / row_quads / params.y_rows;
  let first = thread % LANES * params.planes + plane;
  let end = select(0u, params.splits * params.planes, plane < params.planes);

  var sum = vec4f();
#if SOFTMAX
  var highest = vec4(-3e38);
  for (var split = first; split < end; split += LANES * params.planes) {
    highest = max(highest, load_measures(split, row, 0u).xxxx);
  }
  highest = team_max(thread, highest);
  var total = vec4f();
  for (var split = first; split < end; split += LANES * params.planes) {
    let measure = load_measures(split, row, 0u);
    let weight = measure.y * exp2((measure.x - highest.x) * params.scale);
    total += weight;
    sum += weight * load_partials(split, row, column);
  }
  sum = team_sum(thread, sum) / team_sum(thread, total).x;
#else
  for (var split = first; split < end; split += LANES * params.planes) {
    sum += load_partials(split, row, column);
  }
  sum = team_sum(thread, sum);
#endif
  if thread % LANES == 0u && plane < params.planes { store_y(plane, row, column, sum); }
}
