// Deals with the end of a span. A kernel sets `span_end` before it asks about any index.
// WHOLE_QUADS says that no quad crosses the end, and WHOLE_TILES that none lies past it.

// Moves a quad past the span's end onto its last one, so that loads need no branch.
fn clamped(index: u32) -> u32 {
  return select(min(index, (span_end - 1u) & ~3u), index, WHOLE_TILES);
}

// How many of a clamped quad's values are in the span.
fn count_from(index: u32) -> u32 {
  return select(min(span_end - clamped(index), 4u), 4u, WHOLE_QUADS);
}

fn in_span(index: u32) -> vec4<bool> {
  let indices = index + select(vec4u(0u, 1u, 2u, 3u), vec4u(), WHOLE_QUADS);
  return (indices < vec4u(span_end)) | vec4(WHOLE_TILES);
}
