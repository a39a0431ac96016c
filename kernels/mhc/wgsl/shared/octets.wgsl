// Moves two quads of the tensor OPERAND at a time. They lie at `indices` in the run at `start`.

#if WIDE
// The two are 16-bit neighbours, and aligned, so one access moves both.
alias OPERAND_Unit = vec4u;
#endif

fn OPERAND_load_octet(start: u32, indices: vec2u) -> Octet {
#if WIDE
  let words = OPERAND[start / 8u + clamped(indices.x) / 8u];
  return Octet(words.xy, words.zw);
#else
  return Octet(
    OPERAND_load(start + clamped(indices.x), count_from(indices.x)),
    OPERAND_load(start + clamped(indices.y), count_from(indices.y)),
  );
#endif
}

#if WRITTEN
fn OPERAND_store_octet(start: u32, indices: vec2u, octet: Octet) {
#if WIDE
  if in_span(indices.x).x { OPERAND[start / 8u + indices.x / 8u] = vec4u(octet[0], octet[1]); }
#else
  if in_span(indices.x).x { OPERAND_store(start + indices.x, count_from(indices.x), octet[0]); }
  if in_span(indices.y).x { OPERAND_store(start + indices.y, count_from(indices.y), octet[1]); }
#endif
}
#endif
