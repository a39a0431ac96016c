// Needs values.wgsl and x_load_octet.
// Provides source_fetch, which starts the loads of a row of each block, source_land, which
// waits for the first of them, and source_take.

var<private> in_flight: array<array<Octet, OCTETS>, BLOCKS>;

fn source_fetch(token: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    let start = row_start(token_to_read(token + block * TOKENS));
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
      in_flight[block][octet] = x_load_octet(start, octet);
    }
  }
}

fn source_land(zero: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
      in_flight[block][octet] = landed(in_flight[block][octet], zero);
    }
  }
}

fn source_take(token: u32) {
  for (var block = 0u; block < BLOCKS; block++) { // unrolled
    for (var octet = 0u; octet < OCTETS; octet++) { // unrolled
      take_octet(block, 0u, octet, in_flight[block][octet]);
    }
  }
  // Otherwise the compiler keeps the values, in case nothing is fetched.
  in_flight = array<array<Octet, OCTETS>, BLOCKS>();
}
