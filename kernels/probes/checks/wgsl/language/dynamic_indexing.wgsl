// Indices known only at run time, into values and variables that a compiler keeps in registers.

struct Operands { a: u32, b: u32, c: u32 }
struct Results { of_private: u32, of_value: u32, of_nested: u32, vector: vec4u, of_matrix: f32 }

@group(0) @binding(0) var<storage, read> operands: array<Operands>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;

var<private> primes = array(2u, 3u, 5u, 7u, 11u);

@compute @workgroup_size(BLOCK_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let own = operands[id.x];
  let value = array(own.a, own.b, own.c);
  var nested = array<array<vec2u, 3>, 2>();
  nested[own.a % 2u][own.b % 3u][own.c % 2u] = own.a;
  var vector = vec4u(1u, 2u, 3u, 4u);
  vector[own.a % 4u] = own.b;
  vector[own.c % 4u] += 10u;
  var grid = mat3x2f(1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
  grid[own.a % 3u][own.b % 2u] = 9.0;
  results[id.x] = Results(
    primes[own.a % 5u],
    value[own.b % 3u],
    nested[own.b % 2u][own.b % 3u][own.a % 2u],
    vector,
    grid[own.c % 3u][own.a % 2u],
  );
}
