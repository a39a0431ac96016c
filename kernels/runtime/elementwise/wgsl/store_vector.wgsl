alias y_Unit = y_Packed;

fn y_store(position: u32, stride: u32, count: u32, quad: y_Quad) {
  var merged = quad;
  if count < 4u {
    // Rows start on quads, so no other invocation writes what follows this row's end.
    let old = y_unpack(y[position / 4u]);
    merged[3] = old[3];
    if count < 3u { merged[2] = old[2]; }
    if count < 2u { merged[1] = old[1]; }
  }
  y[position / 4u] = y_pack(merged);
}
