// Loads quads of the input OPERAND, which the kernel binds as an array of OPERAND_Unit. A unit is
// what one load fetches: a packed quad, or else an element or the word that holds it.

#if VECTOR
alias OPERAND_Unit = OPERAND_Packed;
#else
alias OPERAND_Unit = OPERAND_Element;
#endif

fn OPERAND_unit(index: u32) -> OPERAND_Unit {
#if IN_PLACE
  // WebGPU refuses a second binding of a written buffer, so this input is read through the output.
  return y_unit(index);
#else
  return OPERAND[index];
#endif
}

#if BITS < 32 && !VECTOR
fn OPERAND_element(position: u32) -> u32 {
  return OPERAND_extract(OPERAND_unit(position / (32u / OPERAND_BITS)), position);
}
#elif !VECTOR
fn OPERAND_element(position: u32) -> OPERAND_Element {
  return OPERAND_unit(position);
}
#endif

#if VECTOR
// Adjacent, aligned elements: one load.
fn OPERAND_load(position: u32, stride: u32, count: u32) -> OPERAND_Quad {
  return OPERAND_unpack(OPERAND_unit(position / 4u));
}
#elif REPEAT
// A zero stride: one element serves the whole quad.
fn OPERAND_load(position: u32, stride: u32, count: u32) -> OPERAND_Quad {
  let element = OPERAND_element(position);
  return OPERAND_Quad(element, element, element, element);
}
#elif STRIDED
// Any stride. Past the end of a row, the last element is read again.
fn OPERAND_load(position: u32, stride: u32, count: u32) -> OPERAND_Quad {
  let at = position + min(vec4u(0u, 1u, 2u, 3u), vec4u(count - 1u)) * stride;
  return OPERAND_Quad(
    OPERAND_element(at.x),
    OPERAND_element(at.y),
    OPERAND_element(at.z),
    OPERAND_element(at.w),
  );
}
#else
// An operation of one input has no b.
fn OPERAND_load(position: u32, stride: u32, count: u32) -> OPERAND_Quad {
  return OPERAND_Quad();
}
#endif
