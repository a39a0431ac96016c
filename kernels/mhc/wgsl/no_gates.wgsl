// The head has no post and no comb.
fn write_gates(first_token: u32, thread: u32) {}
