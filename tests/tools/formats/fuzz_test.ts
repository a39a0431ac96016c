import assert from "node:assert/strict";
import * as fc from "fast-check";
import { InputError, numel } from "../../../kernels/mod.ts";
import { openTensorSources } from "../../../tools/formats/tensor_files.ts";
import { temporaryFolder } from "../../support/cli.ts";
import { FIXTURES, npyBytes, safetensorsBytes, vectorsBytes } from "./support.ts";

/** Every file gives whole tensors, or a short `InputError`; and both must happen. */
async function assertReadOrRefused(files: fc.Arbitrary<Uint8Array>) {
  using folder = temporaryFolder();
  const path = `${folder.path}/fuzzed`;
  const outcomes = new Set<string>();
  const property = fc.asyncProperty(files, async (bytes) => {
    Deno.writeFileSync(path, bytes);
    try {
      const { shape, read } = (await openTensorSources([path], "x")).need("x");
      assert.equal((await read()).length, numel(shape));
      outcomes.add("read");
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      assert.match(error.message, /^[^\n]{20,2000}$/);
      outcomes.add("refused");
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
  assert.equal(outcomes.size, 2);
}

/** Copies of a file with a few bytes replaced, inserted or removed. */
function damaged(original: Uint8Array) {
  const edit = fc.tuple(fc.nat(original.length), fc.nat(2), fc.uint8Array({ maxLength: 2 }));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) =>
    Uint8Array.from(edits.reduce(
      (bytes, [at, removed, inserted]) => bytes.toSpliced(at, removed, ...inserted),
      [...original],
    ))
  );
}

function mostly<T>(usual: fc.Arbitrary<T>, odd: fc.Arbitrary<T>) {
  return fc.oneof({ arbitrary: usual, weight: 5 }, odd);
}

const size = mostly(fc.nat(2), fc.constantFrom(-1, 0.5, 2 ** 31, 2 ** 32, 2 ** 53, 1e308));
const shape = mostly(fc.array(size, { maxLength: 3 }), fc.array(size, { maxLength: 40 }));

Deno.test("fuzz: damaged .npy files", async () => {
  for (const name of ["fortran-big-endian-f2", "version-3"]) {
    await assertReadOrRefused(damaged(Deno.readFileSync(`${FIXTURES}/${name}.npy`)));
  }
});

Deno.test("fuzz: damaged safetensors files", () =>
  assertReadOrRefused(damaged(vectorsBytes({ w: [1], x: [1, 2, 3, 4, 5, 6] }))));

Deno.test("fuzz: .npy headers with odd values", () => {
  const descr = mostly(fc.constantFrom("<f4", ">i8", "|b1", ">u1"), fc.string({ unit: "binary" }));
  const order = fc.constantFrom("True", "False", "None");
  return assertReadOrRefused(
    fc.tuple(descr, order, shape).map(([descr, order, shape]) =>
      npyBytes(
        `{'descr': '${descr}', 'fortran_order': ${order}, 'shape': (${shape})}`,
        new Uint8Array(32),
      )
    ),
  );
});

Deno.test("fuzz: safetensors headers with odd values", () => {
  const orAnything = (usual: fc.Arbitrary<unknown>) => mostly(usual, fc.jsonValue());
  const entry = orAnything(fc.record({
    dtype: orAnything(fc.constantFrom("F16", "BOOL", "F4")),
    shape: orAnything(shape),
    data_offsets: orAnything(mostly<unknown>(fc.constant([0, 2]), fc.array(size))),
  }));
  const header = mostly<unknown>(fc.record({ x: entry }), fc.dictionary(fc.string(), entry));
  return assertReadOrRefused(header.map((header) => safetensorsBytes(header, new Uint8Array(2))));
});
