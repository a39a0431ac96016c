// Integer arithmetic, with and without a sign. 32-bit integers add the bit operations, and 64-bit
// ones the conversions between the widths.

alias Word = SIGNED;
alias Natural = UNSIGNED;

struct Operands { a: Word, b: Word, shift: u32, count: u32 }
struct Results {
  sum: Word,
  difference: Word,
  product: Word,
  quotient: Word,
  remainder: Word,
  unsigned_quotient: Natural,
  unsigned_remainder: Natural,
  least: Word,
  unsigned_greatest: Natural,
  magnitude: Word,
  both: Word,
  either: Word,
  differing: Word,
  shifted_left: Word,
  shifted_right: Word,
  unsigned_shifted_right: Natural,
  less: u32,
#if BITS == 32
  ones: u32,
  reversed: u32,
  leading_zeros: u32,
  trailing_zeros: u32,
  field: u32,
  inserted: u32,
  signed_field: i32,
#else
  low_word: u32,
  widened: i64,
#endif
}

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let a = own.a;
  let b = own.b;
  var out: Results;
  out.sum = a + b;
  out.difference = a - b;
  out.product = a * b;
  out.quotient = a / b;
  out.remainder = a % b;
  out.unsigned_quotient = Natural(a) / Natural(b);
  out.unsigned_remainder = Natural(a) % Natural(b);
  out.least = min(a, b);
  out.unsigned_greatest = max(Natural(a), Natural(b));
  out.magnitude = abs(a);
  out.both = a & b;
  out.either = a | b;
  out.differing = a ^ b;
  out.shifted_left = a << own.shift;
  out.shifted_right = a >> own.shift;
  out.unsigned_shifted_right = Natural(a) >> own.shift;
  out.less = u32(a < b);
#if BITS == 32
  let bits = u32(own.a);
  out.ones = countOneBits(bits);
  out.reversed = reverseBits(bits);
  out.leading_zeros = countLeadingZeros(bits);
  out.trailing_zeros = countTrailingZeros(bits);
  out.field = extractBits(bits, own.shift, own.count);
  out.signed_field = extractBits(own.a, own.shift, own.count);
  out.inserted = insertBits(bits, u32(own.b), own.shift, own.count);
#else
  out.low_word = u32(own.a);
  out.widened = i64(i32(own.b));
#endif
  results[id.x] = out;
}
