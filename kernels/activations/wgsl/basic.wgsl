// The simple kernel: a fixed grid strides over the input, one element or one word of two at a time.

struct Params {
  first: u32,
  end: u32,
  source_shift: u32, // Added to an index into y, it gives the index into x.
#if BITS == 16
  // Where the tensor begins and ends in y.
  first_byte: u32,
  end_byte: u32,
#endif
}

#if BITS == 16
alias Unit = u32;
#else
alias Unit = Real;
#endif

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> x: array<Unit>;
@group(0) @binding(3) var<storage, read_write> y: array<Unit>;
#if IN_PLACE // WebGPU refuses a second binding of a written buffer.
#define SOURCE y
#else
#define SOURCE x
#endif

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let row = groups.x * WORKGROUP_SIZE;
  for (var i = params.first + id.y * row + id.x; i < params.end; i += groups.y * row) {
#if BITS == 16
    var pair = apply_word(SOURCE[i + params.source_shift]);
    // Half of the first word, and half of the last, may belong to a neighbour.
    if 4u * i < params.first_byte { pair = (pair & 0xffff0000u) | (y[i] & 0xffffu); }
    if 4u * i + 4u > params.end_byte { pair = (pair & 0xffffu) | (y[i] & 0xffff0000u); }
    y[i] = pair;
#else
    y[i] = activate(SOURCE[i + params.source_shift]);
#endif
  }
}
