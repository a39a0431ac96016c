// How the kernels for strided operands find their elements, and apply the operation to a quad.

// Positions and strides are vectors over (a, b, y). A negative stride wraps around, and so still
// adds up to the right position.
struct Dimension {
  strides: vec3u,
  size: u32,
}

struct Params {
  origin: vec3u,
  work_items: u32,
  // Innermost first.
  dimensions: array<Dimension, RANK>,
}

// Where the `index`th combination of the outer dimensions begins.
fn outer_position(index: u32) -> vec3u {
  var position = params.origin;
  var rest = index;
  for (var outer = 0u; outer < OUTER_RANK; outer++) { // unrolled
    let dimension = params.dimensions[RANK - OUTER_RANK + outer];
    if outer + 1u == OUTER_RANK {
      position += rest * dimension.strides;
    } else {
      let next = rest / dimension.size;
      position += (rest - next * dimension.size) * dimension.strides;
      rest = next;
    }
  }
  return position;
}

fn apply_quad(left: a_Quad, right: b_Quad) -> y_Quad {
  return y_Quad(
    apply(left[0], right[0]),
    apply(left[1], right[1]),
    apply(left[2], right[2]),
    apply(left[3], right[3]),
  );
}
