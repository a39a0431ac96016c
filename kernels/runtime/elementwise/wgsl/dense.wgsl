// How a kernel stores chunks in one dense run of bytes, which may begin and end inside a chunk.

struct Params {
  // The indices into y that this dispatch covers.
  first: u32,
  end: u32,
  // Added to an index into y, it gives the index into x.
  source_shift: u32,
  // The run, in bytes of y.
  first_byte: u32,
  end_byte: u32,
}

// The bits of a word that lie before byte `boundary`.
fn bits_before(boundary: u32, word_start: u32) -> u32 {
  let bytes = clamp(boundary, word_start, word_start + 4u) - word_start;
  return select((1u << (8u * bytes)) - 1u, 0xffffffffu, bytes == 4u);
}

// The bits of a word that belong to the run.
fn bits_in_run(word_start: u32) -> u32 {
  return bits_before(params.end_byte, word_start) & ~bits_before(params.first_byte, word_start);
}

// A chunk is 16 bytes, the widest load. A ragged end is merged here, since a second dispatch for
// it would cost more than a microsecond.
fn store_chunk(index: u32, chunk: vec4u) {
  if index * 16u >= params.first_byte && (index + 1u) * 16u <= params.end_byte {
    y[index] = chunk;
  } else if index < params.end {
    let at = index * 16u + vec4u(0u, 4u, 8u, 12u);
    let mask = vec4u(bits_in_run(at.x), bits_in_run(at.y), bits_in_run(at.z), bits_in_run(at.w));
    y[index] = (chunk & mask) | (y[index] & ~mask);
  }
}
