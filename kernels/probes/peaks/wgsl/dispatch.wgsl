// The least work that shows that a dispatch ran.

@group(0) @binding(0) var<storage, read_write> y: i32;

@compute @workgroup_size(1)
fn main() {
  y = 1;
}
