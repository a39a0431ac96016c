// Needs nothing.
// Provides Params, given, post and comb, for both kernels of the post step.

struct Params {
  tokens: u32,
  x_offset: u32,
  f_offset: u32,
  post_offset: u32,
  comb_offset: u32,
  y_offset: u32,
}

@group(0) @binding(0) var<uniform> given: Params;
@group(0) @binding(5) var<storage, read> post: array<f32>;
@group(0) @binding(6) var<storage, read> comb: array<f32>;
