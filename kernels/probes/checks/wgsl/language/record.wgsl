// A struct whose 32 words have each kind of gap that WGSL's layout makes. A check binds an array
// of them as `cells`.

struct Inner { first: u32, pair: vec2u }

struct Record {
  triple: vec3u,
  // Shares the triple's 16 bytes.
  tail: u32,
  // Its columns are 8 bytes apart, where HLSL's and GLSL's uniform blocks would have 16.
  narrow: mat3x2f,
  @align(16) inner: Inner,
  triples: array<vec3u, 2>,
  @size(32) spaced: u32,
}

// Field by field: Deno panics on loading a whole uniform struct that has a matCx2 (wgpu 9011).
fn fields_at(index: u32) -> array<u32, 20> {
  let it = &cells[index];
  let columns = array(vec2u((*it).narrow[0]), vec2u((*it).narrow[1]), vec2u((*it).narrow[2]));
  let inner = (*it).inner;
  let triples = (*it).triples;
  return array(
    (*it).triple.x, (*it).triple.y, (*it).triple.z, (*it).tail,
    columns[0].x, columns[0].y, columns[1].x, columns[1].y, columns[2].x, columns[2].y,
    inner.first, inner.pair.x, inner.pair.y,
    triples[0].x, triples[0].y, triples[0].z, triples[1].x, triples[1].y, triples[1].z,
    (*it).spaced,
  );
}
