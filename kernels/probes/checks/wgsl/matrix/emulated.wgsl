// D = A·B + C on a square tile of SIDE, from ordinary arithmetic. A row of A, or a column of B, is
// DEPTH words, in which several values may be packed. The workgroup's first 64 lanes supply A and
// B, two words of each, which the others get by shuffles or through workgroup memory. Every lane
// has its own elements of C and D.

#if F16
enable f16;
#endif
#if SHUFFLES
enable subgroups;
#endif

alias Word = WORD;
alias Sum = SUM;

struct Operands { a: array<Word, 2>, b: array<Word, 2>, c: array<Sum, ELEMENTS> }
struct Results { d: array<Sum, ELEMENTS> }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

// A word of A and one of B, for the workgroup that begins at `first_lane`.
fn words_at(first_lane: u32, index: u32) -> vec2<Word> {
  let owner = first_lane + index / 2u;
  return vec2(operands[owner].a[index % 2u], operands[owner].b[index % 2u]);
}

// Adds the products of the values in two words.
fn accumulate(a: Word, b: Word, sum: Sum) -> Sum {
#if F16
  return sum + dot(vec2f(vec2<f16>(unpack2x16float(a))), vec2f(vec2<f16>(unpack2x16float(b))));
#elif BF16
  return sum + dot(widen_pair(a), widen_pair(b));
#elif INT8
  return sum + dot4I8Packed(a, b);
#elif FP8
  var total = sum;
  for (var shift = 0u; shift < 32u; shift += 8u) {
    let left = bitcast<f32>(decode_float8((a >> shift) & 0xffu, false));
    total = fma(left, bitcast<f32>(decode_float8((b >> shift) & 0xffu, false)), total);
  }
  return total;
#else
  return fma(a, b, sum);
#endif
}

#if SHUFFLES
// Each lane loads word k of one row and one column; shuffles bring it those that it needs. A
// subgroup narrower than the tile takes several turns.
fn fetch(first_lane: u32, needed: vec2u, k: u32, member: u32, width: u32) -> vec2<Word> {
  var words = vec2<Word>();
  for (var first = 0u; first < SIDE; first += width) {
    let held = words_at(first_lane, (first + member) % SIDE * DEPTH + k);
    let holder = needed % width;
    let passed = vec2(subgroupShuffle(held.x, holder.x), subgroupShuffle(held.y, holder.y));
    words = select(words, passed, needed - holder == vec2u(first));
  }
  // A subgroup need not be full, and a shuffle from a lane that is missing gives anything.
  let is_full = subgroupAdd(u32(member < width)) == width;
  let at = needed * DEPTH + k;
  let loaded = vec2(words_at(first_lane, at.x).x, words_at(first_lane, at.y).y);
  return select(loaded, words, is_full);
}
#else
var<workgroup> tile: array<vec2<Word>, SIDE * DEPTH>;
#endif

@compute @workgroup_size(BLOCK_SIZE)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) local: u32,
#if SHUFFLES
  @builtin(subgroup_invocation_id) member: u32,
  @builtin(subgroup_size) size: u32,
#endif
) {
#if !SHUFFLES
  for (var index = local; index < SIDE * DEPTH; index += BLOCK_SIZE) {
    tile[index] = words_at(id.x - local, index);
  }
  workgroupBarrier();
#endif
  var d = operands[id.x].c;
  for (var element = 0u; element < ELEMENTS; element++) {
    let index = local * ELEMENTS + element;
    let row_and_column = vec2u(index / SIDE, index) % SIDE;
    for (var k = 0u; k < DEPTH; k++) {
#if SHUFFLES
      let words = fetch(id.x - local, row_and_column, k, member, min(size, BLOCK_SIZE));
#else
      let at = row_and_column * DEPTH + k;
      let words = vec2(tile[at.x].x, tile[at.y].y);
#endif
      d[element] = accumulate(words.x, words.y, d[element]);
    }
  }
  results[id.x] = Results(d);
}
