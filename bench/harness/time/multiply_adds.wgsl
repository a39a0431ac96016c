// The f32 roof. Needs WORKGROUP_SIZE, CHAINS and UNROLL. Independent chains of multiply-adds hide
// each other's latency. The factor and the addend are both 1, but the compiler cannot know that.
// Provides `main`.

struct Params { rounds: u32, one: u32 }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let factor = f32(params.one + (id.x >> 30u));
  let addend = f32(params.one + (id.x >> 31u));
  var chains: array<f32, CHAINS>;
  for (var chain = 0u; chain < CHAINS; chain++) { // unrolled
    chains[chain] = f32(chain) * factor;
  }
  for (var done = 0u; done < params.rounds; done++) {
    for (var copy = 0u; copy < UNROLL; copy++) { // unrolled
      for (var chain = 0u; chain < CHAINS; chain++) { // unrolled
        chains[chain] = fma(chains[chain], factor, addend);
      }
    }
  }
  var total = 0.0;
  for (var chain = 0u; chain < CHAINS; chain++) { // unrolled
    total += chains[chain];
  }
  y[id.x] = total;
}
