// A digest that shows what ran, and in what order.

var<private> trace: u32;

fn note(value: u32) -> u32 {
  trace = trace * 31u + value;
  return value;
}

// The digest of the notes since the last call.
fn take_trace() -> u32 {
  let taken = trace;
  trace = 0u;
  return taken;
}
