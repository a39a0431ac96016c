// The projection on subgroup matrices. projection_tiled.wgsl spends 24 multiply-adds on each value,
// which take longer than reading a 16-bit one. Here tensor cores do them. A workgroup keeps one
// span's weights in registers, a slice to each subgroup, and takes blocks of TOKENS tokens through:
//
// 1. LANES invocations read each token, scale it into the operands' range, and stage it.
// 2. Each subgroup multiplies its slice. Tensor cores truncate as they add, so slices are short.
// 3. A token's lanes add up the slices, undo the scales, and write its record.
//
// Under Vulkan, an H100's multiprocessor holds only one workgroup with 28 KiB of memory or more.
// So it overlaps its own waits: it scales one block while it multiplies the one before, with the
// next BLOCKS in flight. That depends on how registers are allocated: time it after any edit.
//
// With FUSED, the post step makes the values on the way, and they are written out and projected
// without being read back. With BLENDS, their blend is written to y too.

enable subgroups;
enable chromium_experimental_subgroup_matrix;
diagnostic(off, chromium.subgroup_matrix_uniformity);

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> partials: array<vec2f>;
@group(0) @binding(2) var<storage, read> x: array<x_Unit>;
@group(0) @binding(3) var<storage, read> weight: array<weight_Unit>;
#if FUSED
@group(0) @binding(4) var<storage, read> f: array<f_Unit>;
@group(0) @binding(5) var<storage, read> post: array<f32>;
@group(0) @binding(6) var<storage, read> comb: array<f32>;
@group(0) @binding(7) var<storage, read_write> streams: array<streams_Unit>;
#endif
#if BLENDS
@group(0) @binding(8) var<storage, read> pre: array<f32>;
@group(0) @binding(9) var<storage, read_write> y: array<y_Unit>;
#endif

// ---- The operands. A cell is four neighbouring ones.

#if F16_OPERANDS
enable f16;

// f32's range and nearly its precision, from f16 operands. Values are scaled by a power of two that
// puts their bound just under 2^15, and cut into a high part of 11 bits and a low part of the rest.
// Those hold any value within 2^28 of the bound.
alias Operand = f16;
alias Cell = vec2u;

// Low parts are stored this much larger, to keep them from f16's subnormals.
const LOW_SCALE = 2048.0;

// Keeps a biased exponent where the factors below are f32s.
fn usable_exponent(exponent: u32) -> u32 {
  return clamp(exponent, 29u, 254u);
}

fn scale_for(exponent: u32) -> f32 {
  return bitcast<f32>((254u + 14u - exponent) << 23u);
}

// In this order, no step leaves f32's range unless the weights or the result come near its ends.
fn unscaled(sums: vec2f, of_weights: vec2u, of_values: u32) -> vec2f {
  return sums * bitcast<vec2f>((of_weights - 28u) << vec2u(23u)) * bitcast<f32>(of_values << 23u);
}

// 16-bit values have one part, which holds them exactly.
fn part_of(scaled: vec4f, part: u32, parts: u32) -> Cell {
  let high = bitcast<vec4f>(bitcast<vec4u>(scaled) & vec4u(0xffffe000u));
  let chosen = select(select(high, (scaled - high) * LOW_SCALE, part == 1u), scaled, parts == 1u);
  return vec2u(pack2x16float(chosen.xy), pack2x16float(chosen.zw));
}
#else
// f32 operands are neither scaled nor cut into parts.
alias Operand = f32;
alias Cell = vec4f;
const LOW_SCALE = 1.0;

fn usable_exponent(exponent: u32) -> u32 { return 0u; }
fn scale_for(exponent: u32) -> f32 { return 1.0; }
fn unscaled(sums: vec2f, of_weights: vec2u, of_values: u32) -> vec2f { return sums; }
fn part_of(scaled: vec4f, part: u32, parts: u32) -> Cell { return scaled; }
#endif

alias Left = subgroup_matrix_left<Operand, TILE_K, TILE_M>;
alias Right = subgroup_matrix_right<Operand, TILE_N, TILE_K>;
alias Sum = subgroup_matrix_result<f32, TILE_N, TILE_M>;
alias Weights = array<array<array<Right, COLUMN_TILES>, STEPS>, WEIGHT_PARTS>;
alias Values = array<vec4f, QUADS>;

const SLICE_QUADS = STEPS * TILE_K / 4u;
const SPAN = 8u * OCTETS * LANES;
// A staged token's parts lie side by side.
const ROW_CELLS = VALUE_PARTS * SLICE_QUADS + PADDING;
const PAIRS = COLUMNS / 2u;

// An array for each slice makes offsets and strides constants, whose bounds checks compile away.
var<workgroup> cells: array<array<Cell, CELLS>, SLICES>;
var<workgroup> products: array<array<vec2f, TOKENS * PAIRS>, SLICES>;

var<private> thread: u32;
var<private> lane: u32;
// The place in the subgroup of the token's lane 0.
var<private> first_lane: u32;
var<private> row: u32;
var<private> span_start: u32;
var<private> first_column: u32;

// A lane takes OCTETS pairs of quads from each of STREAMS runs: one run, unless post is fused.
// The two are neighbours if one load fetches both. Otherwise adjacent lanes take adjacent quads.
fn quad_offset(octet: u32, half: u32, quad_lane: u32) -> u32 {
  let in_octets = select(half * LANES + quad_lane, 2u * quad_lane + half, WIDE);
  return 8u * octet * LANES + 4u * in_octets;
}

fn octet_indices(octet: u32) -> vec2u {
  return span_start + vec2u(quad_offset(octet, 0u, lane), quad_offset(octet, 1u, lane));
}

fn largest(values: vec4f) -> f32 {
  return max(max(values.x, values.y), max(values.z, values.w));
}

// ---- The weights

// One span's weights are scaled column by column, staged as they lie in memory, and then held as
// the subgroups' right operands. A line is one output if they run along K, and otherwise four.
// STAGERS invocations share a line, and its quads are its places.
const LINES = COLUMNS / LINE_COLUMNS;
const SLICE_PLACES = LINE_COLUMNS * SLICE_QUADS;
const LINE_CELLS = SLICE_QUADS + PADDING;

// The biased exponent of each column's largest weight: as it is found, and then in pairs.
var<workgroup> column_peaks: array<atomic<u32>, COLUMNS>;
var<workgroup> column_exponents: array<vec2u, PAIRS>;

var<private> fetched: array<vec4f, WEIGHT_LOADS>;

// Invocations left over repeat the others' loads, and stage nothing.
fn own_line() -> u32 {
  return select(thread, thread / STAGERS, WEIGHTS_ALONG_K) % LINES;
}

fn first_place() -> u32 {
  return select(thread / LINES, thread, WEIGHTS_ALONG_K) % STAGERS;
}

// The stream of a place's first input, and its offset in the span. A place holds the weights of the
// values that are staged in the same position.
fn input_of(place: u32) -> vec2u {
  let position = place / LINE_COLUMNS;
  let quad = position / LANES;
  let offset = quad_offset(quad / 2u % OCTETS, quad % 2u, position % LANES);
  return vec2u(quad / 2u / OCTETS, offset + place % LINE_COLUMNS);
}

fn fetch_weights() {
  // Outputs past the last are computed from any weights, and never used.
  let last_column = (OUTPUTS - 1u) / LINE_COLUMNS * LINE_COLUMNS;
  let column = min(first_column + own_line() * LINE_COLUMNS, last_column);
  let first_index = span_start + input_of(first_place()).y;
  let origin = aligned(weight_position(select(0u, first_index, WHOLE_TILES), column));
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    // STAGERS is small enough that the offsets of a place's two terms add up.
    let input = input_of(load * STAGERS);
    let index = first_index + input.y;
    let in_run = select(min(index, span_end - 1u), clamped(index), WEIGHTS_ALONG_K);
    let k = input.x * aligned(params.run_length) + select(in_run, input.y, WHOLE_TILES);
    let count = select(min(OUTPUTS - column, 4u), count_from(index), WEIGHTS_ALONG_K);
    let loaded = weight_load(origin + k * select(OUTPUTS, 1u, WEIGHTS_ALONG_K), count);
    let live = select(in_span(index).xxxx, in_span(index), WEIGHTS_ALONG_K);
    fetched[load] = select(vec4f(), bitcast<vec4f>(loaded), live);
  }
}

fn find_column_peaks() {
  var peaks = abs(fetched[0]);
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    if load > 0u { peaks = max(peaks, abs(fetched[load])); }
  }
  for (var i = 0u; i < LINE_COLUMNS; i++) { // unrolled
    let peak = select(peaks[i], largest(peaks), WEIGHTS_ALONG_K);
    atomicMax(&column_peaks[own_line() * LINE_COLUMNS + i], bitcast<u32>(peak) >> 23u);
  }
}

fn column_exponent(column: u32) -> u32 {
  return usable_exponent(atomicLoad(&column_peaks[column]));
}

fn scale_weights() {
  workgroupBarrier();
  if thread < PAIRS {
    let first = 2u * thread;
    column_exponents[thread] = vec2u(column_exponent(first), column_exponent(first + 1u));
  }
  var scales: vec4f;
  for (var i = 0u; i < LINE_COLUMNS; i++) { // unrolled
    scales[i] = scale_for(column_exponent(own_line() * LINE_COLUMNS + i));
  }
  for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
    fetched[load] *= select(scales, scales.xxxx, WEIGHTS_ALONG_K);
  }
}

fn load_weights(slice: u32, step: u32, tile: u32) -> Right {
#if WEIGHTS_ALONG_K
  let offset = tile * TILE_N * LINE_CELLS + step * TILE_K / 4u;
  return subgroupMatrixLoad<Right, col_major>(&cells[slice], offset, LINE_CELLS);
#else
  let offset = step * TILE_K * LINES + tile * TILE_N / 4u;
  return subgroupMatrixLoad<Right, row_major>(&cells[slice], offset, LINES);
#endif
}

fn hold_weights(slice: u32, has_slice: bool) -> Weights {
  scale_weights();
  var weights: Weights;
  for (var part = 0u; part < WEIGHT_PARTS; part++) { // unrolled
    if thread < LINES * STAGERS {
      for (var load = 0u; load < WEIGHT_LOADS; load++) { // unrolled
        let along = load * STAGERS % SLICE_PLACES + first_place();
        let line = own_line();
        let cell = select(along * LINES + line, line * LINE_CELLS + along, WEIGHTS_ALONG_K);
        cells[load * STAGERS / SLICE_PLACES][cell] = part_of(fetched[load], part, WEIGHT_PARTS);
      }
    }
    workgroupBarrier();
    if has_slice {
      for (var step = 0u; step < STEPS; step++) { // unrolled
        for (var tile = 0u; tile < COLUMN_TILES; tile++) { // unrolled
          weights[part][step][tile] = load_weights(slice, step, tile);
        }
      }
    }
    workgroupBarrier();
  }
  return weights;
}

// ---- The values

// What a lane reads of one token.
struct Inputs {
#if FUSED
  // A token's lanes each keep a share of its gates, which leaves registers for more values.
  comb: array<f32, COMB_LOADS>,
  post: array<f32, POST_LOADS>,
  pre: array<f32, POST_LOADS>,
  f: array<Octet, OCTETS>,
#endif
  x: array<array<Octet, STREAMS>, OCTETS>,
}

// What a token's lanes know of its span.
struct Measure {
  token: u32,
  // The biased exponent of a bound on its values.
  exponent: u32,
  squares: f32,
}

// This lane's values: being loaded, and then one block's as operands.
var<private> in_flight: array<Inputs, BLOCKS>;
var<private> parts: array<array<Cell, VALUE_PARTS>, QUADS>;

// Starts the loads of a row of each block.
fn fetch_values(first: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    let token = token_to_read(first + block * TOKENS);
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
      let indices = octet_indices(octet);
#if FUSED
      in_flight[block].f[octet] = f_load_octet(run_start(params.f_offset, token), indices);
#endif
      for (var i = 0u; i < STREAMS; i++) { // unrolled
        let start = stream_start(params.x_offset, token, i);
        in_flight[block].x[octet][i] = x_load_octet(start, indices);
      }
    }
#if FUSED
    for (var load = 0u; load < COMB_LOADS; load++) { // unrolled
      let at = token * STREAMS * STREAMS + (load * LANES + lane) % (STREAMS * STREAMS);
      in_flight[block].comb[load] = comb[params.comb_offset + at];
    }
    for (var load = 0u; load < POST_LOADS; load++) { // unrolled
      let at = token * STREAMS + (load * LANES + lane) % STREAMS;
      in_flight[block].post[load] = post[params.post_offset + at];
#if BLENDS
      in_flight[block].pre[load] = pre[params.pre_offset + at];
#endif
    }
#endif
  }
}

fn copy_of(octet: Octet, zero: u32) -> Octet {
  return Octet(octet[0] ^ Quad(zero), octet[1] ^ Quad(zero));
}

// Copies the first values into new registers. Otherwise the compiler may move them into the loop's
// registers at once, and wait for them there. `zero` must be one that it cannot know any sooner.
fn await_first_values(zero: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
#if FUSED
      in_flight[block].f[octet] = copy_of(in_flight[block].f[octet], zero);
#endif
      for (var i = 0u; i < STREAMS; i++) { // unrolled
        in_flight[block].x[octet][i] = copy_of(in_flight[block].x[octet][i], zero);
      }
    }
  }
}

#if FUSED
fn gates_of(inputs: Inputs) -> Gates {
  var gates: Gates;
  for (var i = 0u; i < STREAMS; i++) { // unrolled
    for (var j = 0u; j < STREAMS; j++) { // unrolled
      const AT = i * STREAMS + j;
      gates[i][j] = subgroupShuffle(inputs.comb[AT / LANES], first_lane + AT % LANES);
    }
    gates[STREAMS][i] = subgroupShuffle(inputs.post[i / LANES], first_lane + i % LANES);
#if BLENDS
    gates[STREAMS + 1u][i] = subgroupShuffle(inputs.pre[i / LANES], first_lane + i % LANES);
#endif
  }
  return gates;
}
#endif

// A lane's values of one token. A fused step makes them, and writes them out.
fn values_of(inputs: Inputs, token: u32) -> Values {
#if FUSED
  let gates = gates_of(inputs);
#endif
  var values: Values;
  for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
#if FUSED
    var made: array<NewStreams, 2>;
    for (var half = 0u; half < 2u; half++) { // unrolled
      var old: Streams;
      for (var i = 0u; i < STREAMS; i++) { // unrolled
        old[i] = inputs.x[octet][i][half];
      }
      made[half] = new_streams(old, inputs.f[octet][half], gates);
      for (var i = 0u; i < STREAMS; i++) { // unrolled
        values[2u * (i * OCTETS + octet) + half] = made[half][i].values;
      }
    }
    if WHOLE_BLOCKS || token < params.tokens {
      for (var i = 0u; i < STREAMS; i++) { // unrolled
        let stored = Octet(made[0][i].stored, made[1][i].stored);
        let start = stream_start(params.streams_offset, token, i);
        streams_store_octet(start, octet_indices(octet), stored);
      }
#if BLENDS
      let blended = Octet(blend(made[0], gates), blend(made[1], gates));
      y_store_octet(run_start(params.y_offset, token), octet_indices(octet), blended);
#endif
    }
#else
    values[2u * octet] = decode(inputs.x[octet][0][0]);
    values[2u * octet + 1u] = decode(inputs.x[octet][0][1]);
#endif
  }
  return values;
}

// The bound is the largest magnitude; or with NORM, which sums the squares anyway, their root.
fn measure(quads: Values, token: u32) -> Measure {
  var own = select(abs(quads[0]), quads[0] * quads[0], NORM);
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let value = quads[quad];
    if quad > 0u { own = select(max(own, abs(value)), fma(value, value, own), NORM); }
  }
  var all = select(largest(own), (own.x + own.y) + (own.z + own.w), NORM);
  for (var step = 0u; step < LANE_BITS; step++) { // unrolled
    let other = subgroupShuffleXor(all, 1u << step);
    all = select(max(all, other), all + other, NORM);
  }
  let exponent = bitcast<u32>(all) >> 23u;
  // Squares that overflow tell only that the values are f32s.
  let of_root = select((exponent + 128u) / 2u, 254u, exponent >= 255u);
  return Measure(token, usable_exponent(select(exponent, of_root, NORM)), all);
}

fn scale_values(values: Values, token: u32) -> Measure {
  var quads: Values;
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    let live = in_span(octet_indices(quad / 2u % OCTETS)[quad % 2u]);
    quads[quad] = select(vec4f(), values[quad], live);
  }
  let measured = measure(quads, token);
  let factor = scale_for(measured.exponent);
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    for (var part = 0u; part < VALUE_PARTS; part++) { // unrolled
      parts[quad][part] = part_of(quads[quad] * factor, part, VALUE_PARTS);
    }
  }
  return measured;
}

fn stage_values() {
  for (var quad = 0u; quad < QUADS; quad++) { // unrolled
    // Where a slice is whole rounds of lanes, saying so makes it a constant.
    let slice = (quad * LANES + select(lane, 0u, SLICE_QUADS % LANES == 0u)) / SLICE_QUADS;
    let cell = row * ROW_CELLS + quad * LANES + lane - slice * SLICE_QUADS;
    for (var part = 0u; part < VALUE_PARTS; part++) { // unrolled
      cells[slice][cell + part * SLICE_QUADS] = parts[quad][part];
    }
  }
}

// ---- The products

fn multiply_slice(slice: u32, weights: Weights) {
  const LOW_VALUES = VALUE_PARTS - 1u;
  const LOW_WEIGHTS = WEIGHT_PARTS - 1u;
  for (var band = 0u; band < BANDS; band++) { // unrolled
    var left: array<array<Left, STEPS>, VALUE_PARTS>;
    for (var part = 0u; part < VALUE_PARTS; part++) { // unrolled
      for (var step = 0u; step < STEPS; step++) { // unrolled
        const OFFSET = band * TILE_M * ROW_CELLS + part * SLICE_QUADS + step * TILE_K / 4u;
        left[part][step] = subgroupMatrixLoad<Left, row_major>(&cells[slice], OFFSET, ROW_CELLS);
      }
    }
    for (var tile = 0u; tile < COLUMN_TILES; tile++) { // unrolled
      var sum = Sum();
      // The products of a high part and a low part come first, as they are scaled up.
      if WEIGHT_PARTS == 2u {
        for (var step = 0u; step < STEPS; step++) { // unrolled
          let high = left[0][step];
          sum = subgroupMatrixMultiplyAccumulate(high, weights[LOW_WEIGHTS][step][tile], sum);
          if VALUE_PARTS == 2u {
            let low = left[LOW_VALUES][step];
            sum = subgroupMatrixMultiplyAccumulate(low, weights[0][step][tile], sum);
          }
        }
        sum = subgroupMatrixScalarMultiply(sum, 1.0 / LOW_SCALE);
      }
      for (var step = 0u; step < STEPS; step++) { // unrolled
        sum = subgroupMatrixMultiplyAccumulate(left[0][step], weights[0][step][tile], sum);
      }
      const OFFSET = band * TILE_M * PAIRS + tile * TILE_N / 2u;
      subgroupMatrixStore<row_major>(&products[slice], OFFSET, sum, PAIRS);
    }
  }
}

// A lane writes a pair of sums at a time. The two pairs after the last take the sum of squares.
fn write_record(split: u32, measured: Measure) {
  let record = params.partials_offset / 2u + 2u * (measured.token * SPLITS + split) * RECORD_QUADS;
  for (var round = 0u; round < RECORD_ROUNDS; round++) { // unrolled
    let pair = round * LANES + lane;
    let summed = min(pair, PAIRS - 1u);
    var sums = products[0][row * PAIRS + summed];
    for (var slice = 0u; slice < SLICES; slice++) { // unrolled
      if slice > 0u { sums += products[slice][row * PAIRS + summed]; }
    }
    sums = unscaled(sums, column_exponents[summed], measured.exponent);
    let is_norm = pair >= PAIRS;
    let place = select(first_column / 2u + pair, 2u * RECORD_QUADS - 2u + pair - PAIRS, is_norm);
    let has_norm = NORM && first_column == 0u && pair < PAIRS + 2u;
    if (measured.token < params.tokens) & select(place / 2u * 4u < OUTPUTS, has_norm, is_norm) {
      partials[record + place] = select(sums, vec2f(measured.squares), is_norm);
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(subgroup_size) subgroup_size: u32,
  @builtin(subgroup_invocation_id) subgroup_lane: u32,
) {
  let number = flat_workgroup(group, groups);
  let split = number / COLUMN_BLOCKS % SPLITS;
  let token_group = number / COLUMN_BLOCKS / SPLITS;
  if token_group >= params.token_groups { return; }
  // A shader with subgroup matrices has full subgroups. Numbering by them keeps a token's lanes
  // within one, wherever the local indices fall.
  thread = subgroup * select(subgroup_size, WORKGROUP_SIZE / SLICES, FIXED_WIDTH) + subgroup_lane;
  lane = thread % LANES;
  first_lane = subgroup_lane & ~(LANES - 1u);
  row = thread / LANES % TOKENS;
  span_start = split * SPAN;
  span_end = min(span_start + SPAN, params.run_length);
  first_column = number % COLUMN_BLOCKS * COLUMNS;
  // There is a slice for each of the widest subgroups. Narrower ones leave some with none.
  let has_slice = FIXED_WIDTH || subgroup < SLICES;

  // The groups take turns, so that the last tokens are read last and stay cached for the finish.
  let stride = params.token_groups * BLOCKS * TOKENS;
  var first = token_group * BLOCKS * TOKENS;
  // NVIDIA's compiler waits for all loads at once. So x is fetched only when the weights are in,
  // and arrives while they are staged.
  fetch_weights();
  find_column_peaks();
  // These branches keep the compiler from sinking the loads to where they are used.
  if first < params.tokens { fetch_values(first + row); }
  let weights = hold_weights(subgroup, has_slice);
  // An exponent has 8 bits.
  await_first_values(column_exponents[0].x >> 8u);
  // The block in the cells. There is none at first, so nothing is written of it.
  var staged = Measure(params.tokens, 0u, 0.0);
  loop {
    // The next loads go out before any arithmetic, the post step's included.
    let taken = in_flight;
    // Otherwise the compiler keeps the values, in case nothing is fetched.
    in_flight = array<Inputs, BLOCKS>();
    if first + stride < params.tokens { fetch_values(first + stride + row); }
    for (var block = 0u; block < BLOCKS; block++) { // unrolled
      let token = first + block * TOKENS + row;
      let measured = scale_values(values_of(taken[block], token), token);
      if has_slice { multiply_slice(subgroup, weights); }
      workgroupBarrier();
      write_record(split, staged);
      stage_values();
      workgroupBarrier();
      staged = measured;
    }
    first += stride;
    if first >= params.tokens { break; }
  }
  if has_slice { multiply_slice(subgroup, weights); }
  workgroupBarrier();
  write_record(split, staged);
}
