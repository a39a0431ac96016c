// Built-ins that no back end has as WGSL defines them, so that compilers write their own.

struct Operands { a: u32, b: u32, c: u32 }
struct Results {
  leading: u32,
  signed_leading: i32,
  trailing: u32,
  clamped: i32,
  signum: i32,
  packed: u32,
  unpacked: vec2<i32>,
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let a = i32(own.a);
  results[id.x] = Results(
    firstLeadingBit(own.a),
    firstLeadingBit(a),
    firstTrailingBit(own.a),
    // The bounds are as often crossed as not.
    clamp(a, i32(own.b), i32(own.c)),
    sign(a),
    pack4xI8Clamp(vec4i(a, i32(own.b), i32(own.c) >> 23u, -1)),
    unpack4xI8(own.a).yw,
  );
}
