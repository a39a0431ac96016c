import assert from "node:assert/strict";
import { openTensorSources } from "../../tools/formats/tensor_files.ts";
import { findOperation, parseOptions } from "../../bench/cases/options.ts";
import { OPERATIONS } from "../../bench/families.ts";
import { givenOptions } from "../../tools/operation_flags.ts";
import { outputFilesFrom } from "../../tools/run/output_files.ts";
import { download, PIECE_BYTES, upload } from "../../tools/run/transfer.ts";
import { kgauge, ROOT, temporaryFolder } from "../support/cli.ts";
import { gpuTest } from "../support/gpu.ts";
import {
  assertRefused,
  contentsOf,
  FIXTURES,
  npyBytes,
  SIGNED,
  vectorsBytes,
} from "./formats/support.ts";

const GOLDEN = `${ROOT}tests/fixtures/golden`;
const VECTOR = `${FIXTURES}/vector.npy`;
const NO_GPU = { DENO_WEBGPU_BACKEND: Deno.build.os === "darwin" ? "dx12" : "metal" };

async function run(cwd: string, ...args: string[]) {
  const outcome = await kgauge(["run", ...args], { cwd });
  assert.equal(outcome.code, 0, outcome.stderr);
  return outcome;
}

async function open(spec: string) {
  return (await openTensorSources([`y=${spec}`])).need("y");
}

async function read(spec: string) {
  return contentsOf(await open(spec));
}

Deno.test("run: takes a Fortran-order, big-endian array, and a negative option", async () => {
  using folder = temporaryFolder();
  const input = `x=${FIXTURES}/fortran-big-endian-f2.npy`;
  const flags = ["--slope", "-0.5", "--kernel", "basic", "--json"];
  const { stdout } = await run(folder.path, "leaky-relu", input, "-o", "y.npy", ...flags);
  const type = { dtype: "f16", shape: [2, 3, 4] };
  const values = SIGNED.map((x) => x < 0 ? -x / 2 : x);
  assert.deepEqual(await read(`${folder.path}/y.npy`), { ...type, values });
  const { kernel, options, outputs } = JSON.parse(stdout);
  assert.deepEqual([kernel, options], ["basic", { slope: -0.5 }]);
  assert.deepEqual(outputs, [{ name: "y", ...type, path: "y.npy" }]);
});

Deno.test("run: rank 0 and empty tensors keep their shapes", async () => {
  using folder = temporaryFolder();
  for (const [name, shape, values] of [["scalar", [], [-5]], ["empty", [3, 0, 2], []]] as const) {
    const outputs = ["-o", "y.npy", "-o", "y.safetensors"];
    await run(folder.path, "leaky-relu", `${FIXTURES}/${name}.npy`, "--slope=2", ...outputs);
    for (const file of ["y.npy", "y.safetensors:y"]) {
      assert.deepEqual(await read(`${folder.path}/${file}`), { dtype: "f32", shape, values });
    }
  }
});

Deno.test("run: the output may replace the input", async () => {
  using folder = temporaryFolder();
  Deno.copyFileSync(VECTOR, `${folder.path}/x.npy`);
  const { stdout } = await run(folder.path, "relu", "x.npy", "-o", "x.npy");
  assert.equal(stdout, "y: f32 [3] → x.npy\n");
  assert.deepEqual((await read(`${folder.path}/x.npy`)).values, [0, 0, 3]);
});

Deno.test("run: bf16 goes to .npy as f32, with a note", async () => {
  using folder = temporaryFolder();
  const input = `${GOLDEN}/gelu-bf16.safetensors`;
  const { stderr } = await run(folder.path, "gelu", input, "-o", "y.npy", "-o", "y.safetensors");
  assert.match(stderr, /NumPy has no bf16/);
  const narrow = await read(`${folder.path}/y.safetensors`);
  assert.equal(narrow.dtype, "bf16");
  assert.deepEqual(await read(`${folder.path}/y.npy`), { ...narrow, dtype: "f32" });
});

Deno.test("run: bad input is status 2 even with no GPU, and spares the old output", async () => {
  using folder = temporaryFolder();
  Deno.copyFileSync(VECTOR, `${folder.path}/out.npy`);
  Deno.writeFileSync(`${folder.path}/cut.safetensors`, vectorsBytes({ x: [1] }).subarray(0, -1));
  Deno.writeFileSync(`${folder.path}/other.safetensors`, vectorsBytes({ w: [1] }));
  const failures: [string[], number, RegExp][] = [
    [["relu", "cut.safetensors"], 2, /cut\.safetensors is truncated/],
    [["relu", "other.safetensors"], 2, /"x" is missing; the inputs have "w"/],
    [["relu", `${FIXTURES}/default-int.npy`], 2, /dtype i64, which relu does not take/],
    [["relu", `z=${VECTOR}`], 2, /no input "z"; it takes x/],
    [["rleu", VECTOR], 2, /unknown operation "rleu"/],
    [["relu", VECTOR, "--slope=2"], 2, /relu has no --slope/],
    [["relu", VECTOR, "--kernel=fast"], 2, /no kernel "fast"/],
    [["relu", VECTOR, "-o", "absent/y.npy"], 2, /cannot write absent\/y\.npy/],
    [["relu", VECTOR, "-o", "other.safetensors"], 2, /would lose its tensors "w"/],
    [["relu", VECTOR], 3, /adapter|driver/],
  ];
  for (const [args, status, message] of failures) {
    const options = { cwd: folder.path, env: NO_GPU };
    const { code, stdout, stderr } = await kgauge(["run", ...args, "-o", "out.npy"], options);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /^\s+at /m);
    assert.deepEqual([code, stdout], [status, ""]);
  }
  assert.deepEqual(Deno.readFileSync(`${folder.path}/out.npy`), Deno.readFileSync(VECTOR));
  assert.equal([...Deno.readDirSync(folder.path)].length, 3);
});

Deno.test("run: an option's type comes from the operation", async () => {
  const options = (name: string, flags: object) =>
    parseOptions(findOperation(OPERATIONS, name), givenOptions(flags));
  assert.deepEqual(options("elu", { alpha: "2", json: true }), { alpha: 2 });
  assert.deepEqual(options("mhc-gemm", { alpha: "1,-2,3" }).alpha, [1, -2, 3]);
  await assertRefused(() => options("elu", { alpha: "1,2" }), /--alpha "1,2".*finite number/);
  await assertRefused(() => options("mhc-gemm", { alpha: "1,,3" }), /joined by commas/);
  await assertRefused(() => options("mhc-gemm", { epilogue: "tanh" }), /none or sigmoid/);
  await assertRefused(() => options("elu", { normEps: "1" }), /no --norm-eps; it takes --alpha/);
});

Deno.test("run: several outputs go to one safetensors file, or a .npy each", async () => {
  const files = (...specs: string[]) =>
    outputFilesFrom({ ...OPERATIONS[0], outputs: ["y", "post"] }, specs);
  assert.deepEqual(files("lr=0.1/o.safetensors"), [
    { path: "lr=0.1/o.safetensors", names: ["y", "post"] },
  ]);
  assert.deepEqual(files("post=p.npy", "y=y.npy"), [
    { path: "p.npy", names: ["post"] },
    { path: "y.npy", names: ["y"] },
  ]);
  await assertRefused(() => files("o.npy"), /-o y=y\.npy -o post=post\.npy/);
  await assertRefused(() => files("y=o.npy", "post=./o.npy"), /can hold one array/);
  await assertRefused(() => files("pots=p.npy"), /no output "pots"/);
  await assertRefused(() => files("o.npz"), /end it in \.safetensors or \.npy/);
});

gpuTest("run: tensors of several pieces travel whole, in either order", async (gpu) => {
  using folder = temporaryFolder();
  const [rows, columns] = [3, Math.floor(PIECE_BYTES / 3) + 3];
  const data = new Uint8Array(rows * columns).map((_, index) => index % 251);
  assert.ok(data.length > PIECE_BYTES && data.length % 4 !== 0);
  for (const order of ["False", "True"]) {
    const header = `{'descr': '|u1', 'fortran_order': ${order}, 'shape': (${rows}, ${columns})}`;
    Deno.writeFileSync(`${folder.path}/x.npy`, npyBytes(header, data));
    const source = await open(`${folder.path}/x.npy`);
    using tensor = await upload(gpu, source);
    const pieces = await Array.fromAsync(download(tensor)) as Uint8Array<ArrayBuffer>[];
    assert.equal(pieces.length, 2);
    assert.deepEqual(await new Blob(pieces).bytes(), await source.read());
  }
});
