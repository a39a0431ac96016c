// Needs values.wgsl, fused_post.wgsl, x_load_octet, f_load_octet and y_store_octet.
// Provides source_fetch, which starts the loads of a row of each block, source_land, which
// waits for the first of them, and source_take.

struct PostInputs {
  gates: Gates,
  f: array<Octet, OCTETS>,
  x: array<array<Octet, STREAMS>, OCTETS>,
}

var<private> in_flight: array<PostInputs, BLOCKS>;

fn source_fetch(first: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    let token = token_to_read(first + block * TOKENS);
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
      in_flight[block].f[octet] = f_load_octet(f_start(token), octet);
      for (var i = 0u; i < STREAMS; i++) { // unrolled
        let start = row_start(token) + i * aligned(params.run_length);
        in_flight[block].x[octet][i] = x_load_octet(start, octet);
      }
    }
    for (var i = 0u; i < STREAMS; i++) { // unrolled
      in_flight[block].gates[i] = gate_row(token, i);
    }
    in_flight[block].gates[STREAMS] = gate_row(token, STREAMS);
  }
}

fn source_land(zero: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
      in_flight[block].f[octet] = landed(in_flight[block].f[octet], zero);
      for (var i = 0u; i < STREAMS; i++) { // unrolled
        in_flight[block].x[octet][i] = landed(in_flight[block].x[octet][i], zero);
      }
    }
  }
}

// The post step makes the values, which are written out and projected without being read back.
fn source_take(first: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    let token = first + block * TOKENS;
    let inputs = in_flight[block];
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
      var halves: array<array<x_Packed, STREAMS>, 2>;
      for (var half = 0u; half < 2u; half++) { // unrolled
        var old: array<x_Packed, STREAMS>;
        for (var i = 0u; i < STREAMS; i++) { // unrolled
          old[i] = inputs.x[octet][i][half];
        }
        halves[half] = new_streams(old, inputs.f[octet][half], inputs.gates);
      }
      for (var j = 0u; j < STREAMS; j++) { // unrolled
        let packed = Octet(halves[0][j], halves[1][j]);
        take_octet(block, j, octet, packed);
        if WHOLE_BLOCKS || token < params.tokens {
          y_store_octet(new_stream_start(token, j), octet, packed);
        }
      }
    }
  }
  // Otherwise the compiler keeps the values, in case nothing is fetched.
  in_flight = array<PostInputs, BLOCKS>();
}
