// y = x / ‖x‖. No workgroup sees the whole of x, so the norm takes a pass of its own.

const SIZE = 256u;

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> partials: array<f32, SIZE>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

var<workgroup> sums: array<f32, SIZE>;

fn workgroup_sum(lane: u32, value: f32) -> f32 {
  sums[lane] = value;
  for (var half = SIZE / 2u; half > 0u; half /= 2u) {
    workgroupBarrier();
    if lane < half {
      sums[lane] += sums[lane + half];
    }
  }
  workgroupBarrier();
  return sums[0];
}

// Both passes run SIZE workgroups, which stride over x.
@compute @workgroup_size(SIZE)
fn sum_squares(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var i = id.x; i < arrayLength(&x); i += SIZE * SIZE) {
    sum += x[i] * x[i];
  }
  let total = workgroup_sum(id.x % SIZE, sum);
  if id.x % SIZE == 0u {
    partials[id.x / SIZE] = total;
  }
}

@compute @workgroup_size(SIZE)
fn rescale(@builtin(global_invocation_id) id: vec3u) {
  let factor = inverseSqrt(workgroup_sum(id.x % SIZE, partials[id.x % SIZE]));
  for (var i = id.x; i < arrayLength(&x); i += SIZE * SIZE) {
    y[i] = x[i] * factor;
  }
}
