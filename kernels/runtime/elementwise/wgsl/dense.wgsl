// What kernels over one dense run of bytes share. The run may begin and end inside a unit.

struct Params {
  // The units of y that this dispatch covers.
  first: u32,
  end: u32,
  // Added to an index into y, it gives the index into a.
  source_shift: u32,
  // The run, in bytes of y.
  first_byte: u32,
  end_byte: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

// The bits of a word that lie before byte `boundary`.
fn bits_before(boundary: u32, word_start: u32) -> u32 {
  let bytes = clamp(boundary, word_start, word_start + 4u) - word_start;
  return select((1u << (8u * bytes)) - 1u, 0xffffffffu, bytes == 4u);
}

// The bits of a word that belong to the run.
fn bits_in_run(word_start: u32) -> u32 {
  return bits_before(params.end_byte, word_start) & ~bits_before(params.first_byte, word_start);
}

fn is_whole(index: u32) -> bool {
  return index * UNIT_BYTES >= params.first_byte && (index + 1u) * UNIT_BYTES <= params.end_byte;
}
