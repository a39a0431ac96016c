import assert from "node:assert/strict";
import { openTensorSources } from "../../../tools/formats/tensor_files.ts";
import { temporaryFolder } from "../../support/cli.ts";
import { assertRefused, contentsOf, FIXTURES, vectorsBytes } from "./support.ts";

const VECTOR = `${FIXTURES}/vector.npy`;

async function valuesOf(name: string, specs: string[], soleName?: string) {
  return (await contentsOf((await openTensorSources(specs, soleName)).need(name))).values;
}

function save(path: string, vectors: Record<string, number[]>) {
  Deno.writeFileSync(path, vectorsBytes(vectors));
  return path;
}

Deno.test("inputs: paths and tensor names may hold = and :", async () => {
  using folder = temporaryFolder();
  Deno.mkdirSync(`${folder.path}/C:/lr=0.1`, { recursive: true });
  const path = save(`${folder.path}/C:/lr=0.1/12:30.safetensors`, { x: [1], "dense/w:0": [2] });
  assert.deepEqual(await valuesOf("x", [path]), [1]);
  assert.deepEqual(await valuesOf("x", [`x=${path}`]), [1]);
  assert.deepEqual(await valuesOf("x", [`x=${path}:dense/w:0`]), [2]);
});

Deno.test("inputs: NAME= wins over a whole file, in either order", async () => {
  using folder = temporaryFolder();
  const path = save(`${folder.path}/in.safetensors`, { a: [1], b: [2] });
  assert.deepEqual(await valuesOf("b", [path, `b=${VECTOR}`]), [-2, 0, 3]);
  assert.deepEqual(await valuesOf("b", [`b=${VECTOR}`, path]), [-2, 0, 3]);
  assert.deepEqual(await valuesOf("want.y", [path, `want.y=${VECTOR}`]), [-2, 0, 3]);
});

Deno.test("inputs: a name may be left out where only one is possible", async () => {
  using folder = temporaryFolder();
  const path = save(`${folder.path}/in.safetensors`, { weight: [7] });
  assert.deepEqual(await valuesOf("x", [`x=${path}`]), [7]);
  assert.deepEqual(await valuesOf("x", [`${path}:weight`], "x"), [7]);
  assert.deepEqual(await valuesOf("x", [VECTOR], "x"), [-2, 0, 3]);
});

Deno.test("inputs: what is missing or ambiguous is refused", async () => {
  using folder = temporaryFolder();
  const first = save(`${folder.path}/first.safetensors`, { a: [1], b: [2] });
  const second = save(`${folder.path}/second.safetensors`, { b: [3] });
  assert.deepEqual(await valuesOf("a", [first, second]), [1]);
  const refusals: [string[], RegExp][] = [
    [[first, second], /"b" is in more than one file/],
    [[`a=${VECTOR}`], /"b" is missing; the inputs have "a"/],
    [[`b=${VECTOR}`, `b=${VECTOR}`], /b is given twice/],
    [[VECTOR], /say which input/],
    [[`b=${first}:c`], /no tensor "c"; it has "a", "b"/],
    [[`b=${first}:constructor`], /no tensor "constructor"/],
    [[`b=${VECTOR}:c`], /one unnamed array/],
    [["b=absent.safetensors:c"], /^cannot read absent\.safetensors: /],
    [[folder.path], /it is a folder/],
  ];
  for (const [specs, message] of refusals) await assertRefused(() => valuesOf("b", specs), message);
});

Deno.test("inputs: a file that shrinks after its header was read is refused", async () => {
  using folder = temporaryFolder();
  const path = save(`${folder.path}/in.safetensors`, { x: [1, 2] });
  const source = (await openTensorSources([path])).need("x");
  Deno.truncateSync(path, Deno.statSync(path).size - 1);
  await assertRefused(source.read, /shrank/);
});
