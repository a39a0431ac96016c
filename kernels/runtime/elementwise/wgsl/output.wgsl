@group(0) @binding(3) var<storage, read_write> y: array<y_Unit>;

fn y_unit(index: u32) -> y_Unit {
  return y[index];
}
