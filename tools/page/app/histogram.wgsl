// Replace this with your shader, or drop a .wgsl file here.
// The form below follows its bindings.

struct Params { count: u32 }

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>, 100>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < params.count {
    atomicAdd(&bins[min(values[id.x], 99u)], 1u);
  }
}
