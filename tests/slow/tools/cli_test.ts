import assert from "node:assert/strict";
import { Gpu } from "../../../kernels/mod.ts";
import { kgauge, ROOT, temporaryFolder } from "../../support/cli.ts";

/** No loader finds a driver in a file that does not exist. */
const NO_GPU = {
  DENO_WEBGPU_BACKEND: "vulkan",
  VK_ICD_FILENAMES: "no-driver.json",
  VK_DRIVER_FILES: "no-driver.json",
};

Deno.test("--help lists every command and the exit statuses", async () => {
  const { code, stdout } = await kgauge(["--help"], { env: NO_GPU });
  assert.equal(code, 0);
  for (
    const name of "devices check bench run selftest peaks try shader sweep tune compare report"
      .split(" ")
  ) {
    assert.match(stdout, new RegExp(`^  ${name} `, "m"));
  }
  assert.match(stdout, /1 +a wrong result.*2 +bad usage.*3 +no usable GPU/s);
  for (const name of ["check", "bench", "run"]) {
    assert.match(
      (await kgauge([name, "--help"])).stdout,
      new RegExp(`Examples:\n  kgauge ${name}`),
    );
  }
});

Deno.test("devices shows the adapter, its features and its limits", async () => {
  using gpu = await Gpu.open();
  const { device } = JSON.parse((await kgauge(["devices", "--json"])).stdout);
  assert.equal(device.name, gpu.device.adapterInfo.description);
  assert.equal(device.limits.bufferBytes, gpu.device.limits.maxBufferSize);
  assert.equal(device.features.includes("f16"), gpu.device.features.has("shader-f16"));
  if (/llvmpipe/.test(device.name)) {
    assert.deepEqual([device.software, device.backend], [true, "vulkan"]);
  }
  const { code, stdout } = await kgauge(["devices"]);
  assert.equal(code, 0);
  assert.ok(stdout.includes(device.name));
  assert.equal(stdout.includes("software renderer"), device.software);
  assert.match(stdout, /back end.*largest binding +[\d.]+ [MG]iB.*features/s);
});

Deno.test("no GPU is status 3, with how to get a driver", async () => {
  using folder = temporaryFolder();
  const input = `${ROOT}tests/fixtures/golden/relu-f32.safetensors`;
  const output = ["-o", `${folder.path}/out.safetensors`];
  for (
    const args of [["devices"], ["check", ...output], ["bench", "--json"], [
      "run",
      "relu",
      input,
      ...output,
    ]]
  ) {
    const { code, stdout, stderr } = await kgauge(args, { env: NO_GPU });
    assert.deepEqual([code, stdout], [3, ""]);
    assert.match(stderr, /^error: no WebGPU adapter.*mesa-vulkan-drivers/m);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
  assert.deepEqual([...Deno.readDirSync(folder.path)], []);
});

Deno.test("bad usage is status 2 with its cause, before any GPU is needed", async () => {
  using folder = temporaryFolder();
  const faults = {
    "": /Usage: kgauge/,
    "benhc": /Did you mean bench/,
    "devices --fast": /unknown option '--fast'/,
    "check gleu/f16": /no id contains "gleu\/f16". The nearest are:\n +activations\/gelu\/f16\//,
    "check --kernel=fast": /--kernel fast; they have basic, float4, tuned/,
    "check --group=huge": /--group huge; they have small, /,
    "check gelu --dtype=i8": /--dtype i8; they have f32, /,
    "check --dtype=f8": /Allowed choices are f32/,
    "check --shape=3x0": /positive sizes/,
    "check --shape=3 --group=small": /cannot be used with/,
    "check mhc-pre --shape=64x64": /mhc-pre.*BxnxC/,
    "check gelu --shape=64 --dtype=i8": /gelu takes a --dtype of f32, .*not i8/,
    "check --seed=-1": /whole number from 0/,
    "check --without=wings": /a list from timestamps/,
    "check --tuning=absent.json": /cannot read absent.json/,
    "check -o absent/out.json": /cannot write absent\/out.json/,
    "check -o .": /it is a folder/,
    "bench --json --csv": /cannot be used with/,
    "bench --timing=mean": /median, best, min/,
    "bench --timing-repeats=0": /whole number from 1/,
    "bench --profile": /--profile needs --kernel/,
    "bench gelu --profile --kernel=tuned": /takes one case.*\n +activations\/gelu\//,
  };
  for (const [line, cause] of Object.entries(faults)) {
    const args = line.split(" ").filter(Boolean);
    const { code, stdout, stderr } = await kgauge(args, { env: NO_GPU, cwd: folder.path });
    assert.deepEqual([code, stdout], [2, ""], `${line}: ${stderr}`);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});

Deno.test("listing needs no GPU", async () => {
  const listed = async (line: string) =>
    (await kgauge(["bench", ...line.split(" ")], { env: NO_GPU })).stdout.trimEnd();
  assert.match(await listed("--list-kernels"), /^activations: basic, float4, tuned$/m);
  assert.deepEqual(JSON.parse(await listed("--list-kernels --json")).comparisons, [
    "basic",
    "tuned",
  ]);
  assert.equal(
    await listed("--list --profile --kernel=float4"),
    "activations/leaky-relu/f32/6144x4096,slope=0.1/float4",
  );
  assert.equal(
    await listed("--list /silu/ /relu/ --group=tensara --dtype=bf16 --kernel=basic"),
    ["relu/bf16/4096", "silu/bf16/4096", "relu/bf16/6144", "silu/bf16/6144"]
      .map((it) => `activations/${it}x4096/basic`).join("\n"),
  );
  const { cases } = JSON.parse(await listed("--list --json /silu/f16 --shape=5×7"));
  assert.deepEqual([cases.length, cases[0].id, cases[0].bytes], [
    1,
    "activations/silu/f16/5x7",
    140,
  ]);
});

Deno.test("--help does not ask a terminal for its colours, which Windows would refuse", async () => {
  const prelude = `import process from "node:process";
    process.stdout.isTTY = true;
    process.stdout.hasColors = () => { throw new Deno.errors.NotCapable("Requires sys access"); };`;
  const { code, stderr } = await kgauge(["check", "--help"], { prelude, env: { NO_COLOR: "" } });
  assert.equal(code, 0, stderr);
});

Deno.test("-o with a listing says that it saves nothing", async () => {
  for (const line of ["bench --list relu/f32", "selftest --list"]) {
    const { code, stderr } = await kgauge([...line.split(" "), "-o", "/dev/null"]);
    assert.equal(code, 0);
    assert.match(stderr, /^warning: -o saves results/);
  }
});
