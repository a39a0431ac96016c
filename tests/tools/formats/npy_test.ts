import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { npyHeader } from "../../../tools/formats/npy.ts";
import { openTensorSources } from "../../../tools/formats/tensor_files.ts";
import { temporaryFolder } from "../../support/cli.ts";
import { assertRefused, contentsOf, FIXTURES, npyBytes, SIGNED } from "./support.ts";

async function open(path: string) {
  return (await openTensorSources([`x=${path}`])).need("x");
}

async function readBytes(bytes: Uint8Array) {
  using folder = temporaryFolder();
  Deno.writeFileSync(`${folder.path}/x.npy`, bytes);
  return await contentsOf(await open(`${folder.path}/x.npy`));
}

function withShape(shape: string) {
  return npyBytes(`{'descr': '<f4', 'fortran_order': False, 'shape': ${shape}, }`);
}

const COUNTING = SIGNED.map((value) => value + 12);
const SAVED_BY_NUMPY: [name: string, dtype: string, values?: number[], shape?: number[]][] = [
  ["version-1", "f32"],
  ["version-2", "f32"],
  ["version-3", "f32"],
  ["big-endian-f2", "f16"],
  ["big-endian-f4", "f32"],
  ["big-endian-f8", "f64"],
  ["big-endian-i4", "i32"],
  ["big-endian-i8", "i64"],
  ["fortran", "f32"],
  ["fortran-big-endian-f2", "f16"],
  ["default-float", "f64"],
  ["default-int", "i64"],
  ["i1", "i8"],
  ["u1", "u8", COUNTING],
  ["u4", "u32", COUNTING],
  ["bool", "bool", COUNTING.map((value) => Number(value % 3 === 0))],
  ["scalar", "f32", [-2.5], []],
  ["empty", "f32", [], [3, 0, 2]],
];

for (const [name, dtype, values = SIGNED, shape = [2, 3, 4]] of SAVED_BY_NUMPY) {
  Deno.test(`npy: reads ${name}`, async () => {
    const source = await open(`${FIXTURES}/${name}.npy`);
    assert.deepEqual(await contentsOf(source), { dtype, shape, values });
  });
}

Deno.test("npy: writes the header that NumPy writes", async () => {
  for (const name of ["version-1", "default-int", "u1", "bool", "vector", "scalar", "empty"]) {
    const header = npyHeader(await open(`${FIXTURES}/${name}.npy`));
    assert.deepEqual(header, Deno.readFileSync(`${FIXTURES}/${name}.npy`).slice(0, 128), name);
  }
});

Deno.test("npy: reads other writers' spelling of the header", async () => {
  const header = `{"shape":(1L,2L),"fortran_order":False,"descr":"f4"}`;
  const { shape, values } = await readBytes(npyBytes(header, Float32Array.of(5, 6)));
  assert.deepEqual([shape, values], [[1, 2], [5, 6]]);
});

Deno.test("npy: any nonzero byte is true", async () => {
  const header = "{'descr': '|b1', 'fortran_order': False, 'shape': (3,), }";
  assert.deepEqual((await readBytes(npyBytes(header, Uint8Array.of(0, 1, 255)))).values, [0, 1, 1]);
});

Deno.test("npy: other dtypes and archives are refused with a remedy", async () => {
  await assertRefused(() => open(`${FIXTURES}/complex.npy`), /dtype "<c8".*astype/);
  await assertRefused(() => open(`${FIXTURES}/objects.npy`), /dtype "\|O".*astype/);
  await assertRefused(() => open(`${FIXTURES}/structured.npy`), /structured dtype/);
  await assertRefused(() => open(`${FIXTURES}/archive.npz`), /zip archive.*numpy\.save/);
});

Deno.test("npy: a file cut anywhere is refused", async () => {
  const whole = Deno.readFileSync(`${FIXTURES}/vector.npy`);
  for (let length = 6; length < whole.length; length++) {
    await assertRefused(() => readBytes(whole.subarray(0, length)), /truncated/);
  }
});

Deno.test("npy: bad headers, and those past a limit, are refused", async () => {
  const refusals: [Uint8Array, RegExp][] = [
    [Buffer.from("1.0,2.0\n"), /does not start as a \.npy file/],
    [Buffer.from("\x93NUMPY\x04\0\0\0", "latin1"), /version is 4\.0/],
    [Buffer.from("\x93NUMPY\x02\0\0\0\x01\0", "latin1"), /65536 bytes; the limit is 65535/],
    [npyBytes("{'descr': '<f4', 'shape': ()}"), /no readable 'fortran_order'/],
    [withShape("(-1,)"), /not a list of sizes/],
    [withShape("(2,,3)"), /not a list of sizes/],
    [withShape(`(${"1,".repeat(9)})`), /rank 9; the limit is 8/],
    [withShape("(65536, 65536)"), /limit is 4294967295 elements/],
    [withShape(`(0, ${"9".repeat(400)})`), /limit is 4294967295 elements/],
  ];
  for (const [bytes, message] of refusals) await assertRefused(() => readBytes(bytes), message);
});
