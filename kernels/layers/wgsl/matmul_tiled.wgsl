// y = a·b. Unlike matmul_basic.wgsl, it uses each value that it loads many times. A workgroup sums a
// tile of ROWS × COLUMNS, and stages DEPTH of K at a time in workgroup memory. Each invocation keeps
// OWN_ROWS × OWN_COLUMNS sums in registers, and fetches the next step's values while it multiplies
// this one's.

// INTERLEAVED steps share a run of K, and take its quads in turn. So the first brings whole lines
// into the cache, and the others find them there.
const RUN = INTERLEAVED * DEPTH;

const DOWN = ROWS / 4u / ROW_QUADS;
const ACROSS = COLUMNS / 4u / COLUMN_QUADS;

// Values are fetched in blocks of 4 × 4, so that they can be transposed in registers.
const A_BLOCKS = ROWS * DEPTH / 16u;
const BLOCKS = (ROWS + COLUMNS) * DEPTH / 16u;

// A line has a's rows and then b's columns, for one k. Its padding, and the order that `line_of`
// gives, spread the stores over the memory's banks.
var<workgroup> staged: array<array<vec4f, (ROWS + COLUMNS) / 4u + 2u>, DEPTH>;

var<private> fetched: array<mat4x4f, FETCHES>;
var<private> sums: array<array<f32, OWN_COLUMNS>, OWN_ROWS>;

fn line_of(quad: u32, within: u32) -> u32 {
  return within * (DEPTH / 4u) + quad;
}

// The first test lets the compiler drop the branch where all of a workgroup agrees.
fn is_below(fetch: u32, thread: u32, bound: u32) -> bool {
  let first = fetch * WORKGROUP_SIZE;
  return first + WORKGROUP_SIZE <= bound || (first < bound && first + thread < bound);
}

// A block's quad of K, and its place in a line.
fn locate(block: u32, is_along_k: bool) -> vec2u {
  if is_along_k { return vec2(block % (DEPTH / 4u), block / (DEPTH / 4u)); }
  return vec2((block - A_BLOCKS) / (COLUMNS / 4u), ROWS / 4u + (block - A_BLOCKS) % (COLUMNS / 4u));
}

fn fetch_step(corner: vec2u, start: u32, thread: u32) {
  for (var fetch = 0u; fetch < FETCHES; fetch++) { // unrolled
    let is_a = is_below(fetch, thread, A_BLOCKS);
    let place = 4u * locate(fetch * WORKGROUP_SIZE + thread, is_a || B_ALONG_K);
    let k = start / RUN * RUN + start / DEPTH % INTERLEAVED * 4u + place.x * INTERLEAVED;
    if is_a {
      for (var i = 0u; i < 4u; i++) { // unrolled
        fetched[fetch][i] = load_a(corner.x + place.y + i, k);
      }
    } else if is_below(fetch, thread, BLOCKS) {
      for (var i = 0u; i < 4u; i++) { // unrolled
#if TRANSPOSED
        fetched[fetch][i] = load_b(corner.y + place.y - ROWS + i, k);
#else
        fetched[fetch][i] = load_b(k + i, corner.y + place.y - ROWS);
#endif
      }
    }
  }
}

fn stage_step(thread: u32) {
  for (var fetch = 0u; fetch < FETCHES; fetch++) { // unrolled
    if is_below(fetch, thread, BLOCKS) {
      let is_along_k = B_ALONG_K || is_below(fetch, thread, A_BLOCKS);
      let place = locate(fetch * WORKGROUP_SIZE + thread, is_along_k);
      var block = fetched[fetch];
      if is_along_k { block = transpose(block); }
      for (var i = 0u; i < 4u; i++) { // unrolled
        staged[line_of(place.x, i)][place.y] = block[i];
      }
    }
  }
}

fn add_products(k: u32, down: u32, across: u32) {
  var left: array<vec4f, ROW_QUADS>;
  for (var i = 0u; i < ROW_QUADS; i++) { // unrolled
    left[i] = staged[k][i * DOWN + down];
  }
  var right: array<vec4f, COLUMN_QUADS>;
  for (var j = 0u; j < COLUMN_QUADS; j++) { // unrolled
    right[j] = staged[k][ROWS / 4u + j * ACROSS + across];
  }
  // Even rows run backwards, so that each multiply-add shares an operand with the one before it.
  // Other orders of these loops change the time by up to 5%, through NVIDIA's choice of registers.
  for (var r = 0u; r < OWN_ROWS; r++) { // unrolled
    for (var j = 0u; j < OWN_COLUMNS; j++) { // unrolled
      const C = select(j, OWN_COLUMNS - 1u - j, r % 2u == 0u);
      sums[r][C] = fma(left[r / 4u][r % 4u], right[C / 4u][C % 4u], sums[r][C]);
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  // The remainder tells the compiler the number's range, which spares it bounds checks.
  let thread = index % WORKGROUP_SIZE;
  let corner = group.xy * vec2(ROWS, COLUMNS);
  // Neighbours share their rows or their columns, which halves the cost of reading them.
  let down = thread % 2u + thread / 16u % (DOWN / 2u) * 2u;
  let across = thread / 2u % 8u + thread / (8u * DOWN) * 8u;

  let end = min((group.z + 1u) * params.span, (params.a_columns + RUN - 1u) / RUN * RUN);
  fetch_step(corner, group.z * params.span, thread);
  for (var start = group.z * params.span; start < end; start += DEPTH) {
    stage_step(thread);
    // The last step fetches itself again, which costs less than a branch.
    fetch_step(corner, select(start, start + DEPTH, start + DEPTH < end), thread);
    workgroupBarrier();
    for (var k = 0u; k < DEPTH; k++) { // unrolled
      add_products(k, down, across);
    }
    workgroupBarrier();
  }

  for (var r = 0u; r < OWN_ROWS; r++) { // unrolled
    for (var j = 0u; j < COLUMN_QUADS; j++) { // unrolled
      let place = corner + 4u * vec2(r / 4u * DOWN + down, j * ACROSS + across);
      const C = 4u * j;
      let quad = vec4(sums[r][C], sums[r][C + 1u], sums[r][C + 2u], sums[r][C + 3u]);
      store_y(group.z, place.x + r % 4u, place.y, quad);
    }
  }
}
