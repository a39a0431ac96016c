// Each lane makes UPDATES atomic updates, each to a cell of its own kind, and reports the value
// that each one found. In workgroup memory all lanes share the cells, and also report what is left.

alias Word = WORD;

struct Operands { value: array<Word, UPDATES> }
#if IN_WORKGROUP
struct Results { before: array<Word, UPDATES>, after: array<Word, UPDATES> }
#else
struct Results { before: array<Word, UPDATES> }
#endif

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
#if IN_WORKGROUP
var<workgroup> cells: array<atomic<Word>, UPDATES>;
#else
@group(0) @binding(2) var<storage, read_write> cells: array<atomic<Word>>;
#endif

#ifdef FLOAT
// The kinds are add, min and max, from FIRST_KIND on.
fn combine(kind: u32, held: Word, value: Word) -> Word {
  let a = bitcast<FLOAT>(held);
  let b = bitcast<FLOAT>(value);
  switch (FIRST_KIND + kind) {
    case 0u: { return bitcast<Word>(a + b); }
    case 1u: { return bitcast<Word>(min(a, b)); }
    default: { return bitcast<Word>(max(a, b)); }
  }
}
#elif PAIRS
fn combine(kind: u32, held: Word, value: Word) -> Word {
  return narrow_pair(widen_pair(held) + widen_pair(value));
}
#endif

fn update(kind: u32, cell: u32, value: Word) -> Word {
#if ADD
  return atomicAdd(&cells[cell], value);
#elif INTEGERS
  switch (kind) {
    case 0u: { return atomicAdd(&cells[cell], value); }
    case 1u: { return atomicSub(&cells[cell], value); }
    case 2u: { return atomicMin(&cells[cell], value); }
    case 3u: { return atomicMax(&cells[cell], value); }
    case 4u: { return atomicAnd(&cells[cell], value); }
    case 5u: { return atomicOr(&cells[cell], value); }
    case 6u: { return atomicXor(&cells[cell], value); }
    default: { return atomicExchange(&cells[cell], value); }
  }
#elif SWAP
  // The cells start at 0. The first kind expects that; the second expects 1, which none ever holds.
  var found = kind;
  var exchanged = false;
  // The weak form may fail although the cell matches.
  while (found == kind && !exchanged) {
    let attempt = atomicCompareExchangeWeak(&cells[cell], kind, value);
    found = attempt.old_value;
    exchanged = attempt.exchanged;
  }
  return select(found, kind, exchanged);
#else
  // Retries on the value's bits until no other lane came between. Some lane always succeeds, so
  // none waits for another.
  var held = atomicLoad(&cells[cell]);
  loop {
    let attempt = atomicCompareExchangeWeak(&cells[cell], held, combine(kind, held, value));
    if (attempt.exchanged) {
      break;
    }
    held = attempt.old_value;
  }
  return held;
#endif
}

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
#if IN_WORKGROUP
  let first_cell = 0u;
#else
  // Four neighbouring lanes share a cell with lanes of other workgroups, so both kinds contend.
  let first_cell = (id.x / 4u) % (arrayLength(&cells) / UPDATES) * UPDATES;
#endif
  var out: Results;
  for (var kind = 0u; kind < UPDATES; kind++) { // unrolled
    out.before[kind] = update(kind, first_cell + kind, own.value[kind]);
  }
#if IN_WORKGROUP
  workgroupBarrier();
  for (var kind = 0u; kind < UPDATES; kind++) { // unrolled
    out.after[kind] = atomicLoad(&cells[kind]);
  }
#endif
  results[id.x] = out;
}
