// Runs one instruction over and over on independent chains, so that its latency is hidden and the
// loop's own cost is small. The operands come from memory: a compiler can fold nothing.

#if F16
enable f16;
#elif SHUFFLE
enable subgroups;
#endif

alias Value = VALUE;

// For each lane: where its chains start, the factor and the addend.
@group(0) @binding(0) var<storage, read> x: array<vec4i, LANES>;
@group(0) @binding(1) var<storage, read_write> y: array<i32>;
@group(0) @binding(2) var<uniform> rounds: u32;

fn advance(value: Value, factor: Value, addend: Value) -> Value {
#if FMA
  return fma(value, factor, addend);
#elif DOT
  // The sum feeds the next product, which could otherwise be lifted out of the loop.
  return dot4I8Packed(bitcast<u32>(value), bitcast<u32>(factor)) + value;
#elif SHUFFLE
  return subgroupShuffleXor(value, 1u) + addend;
#else
  return value * factor + addend;
#endif
}

#if F16
// GPUs reach their f16 rate only on pairs.
fn to_value(operand: i32) -> Value {
  return Value(f16(operand));
}

fn first_value(start: i32) -> Value {
  return Value(f16(start), f16(start + i32(CHAINS)));
}

fn to_integer(value: Value) -> i32 {
  return i32(f32(value.x)) + i32(f32(value.y));
}
#else
fn to_value(operand: i32) -> Value {
  return Value(operand);
}

fn first_value(start: i32) -> Value {
  return Value(start);
}

fn to_integer(value: Value) -> i32 {
  return i32(value);
}
#endif

#if SHUFFLE
var<workgroup> pairs: atomic<u32>;

// WGSL does not say which invocations are neighbouring lanes, so each pair draws its two places.
fn place_of(local: u32) -> u32 {
  let side = subgroupExclusiveAdd(1u) % 2u;
  var pair = 0u;
  if side == 0u {
    pair = atomicAdd(&pairs, 1u);
  }
  return 2u * (pair + subgroupShuffleXor(pair, 1u)) + side;
}
#else
fn place_of(local: u32) -> u32 {
  return local;
}
#endif

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
  let index = group.x * WORKGROUP_SIZE + place_of(local);
  let operands = x[index % LANES];
  let factor = to_value(operands.y);
  let addend = to_value(operands.z);
  var chains: array<Value, CHAINS>;
  for (var chain = 0u; chain < CHAINS; chain++) { // unrolled
    chains[chain] = first_value(operands.x + i32(chain));
  }
  for (var done = 0u; done < rounds; done++) {
    for (var copy = 0u; copy < UNROLL; copy++) { // unrolled
      for (var chain = 0u; chain < CHAINS; chain++) { // unrolled
        chains[chain] = advance(chains[chain], factor, addend);
      }
    }
  }
  var total = 0;
  for (var chain = 0u; chain < CHAINS; chain++) { // unrolled
    total += to_integer(chains[chain]);
  }
  y[index] = total;
}
