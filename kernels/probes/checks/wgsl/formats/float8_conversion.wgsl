// Decodes and encodes an 8-bit float, in its OCP and its FNUZ form.

struct Operands { code: u32, bits: u32 }
struct Results { decoded_ocp: u32, decoded_fnuz: u32, encoded_ocp: u32, encoded_fnuz: u32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  results[id.x] = Results(
    decode_float8(own.code, false),
    decode_float8(own.code, true),
    encode_float8(own.bits, false),
    encode_float8(own.bits, true),
  );
}
