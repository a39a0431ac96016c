import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { OPERATIONS } from "../../../../bench/families.ts";
import { findOperation } from "../../../../bench/cases/options.ts";
import { ROOT, temporaryFolder } from "../../../support/cli.ts";
import { gpuTest } from "../../../support/gpu.ts";
import { tried } from "../../../tools/try/support.ts";

gpuTest("every operation's starter passes --strict at a ragged size", async (gpu) => {
  for (const operation of OPERATIONS) {
    const { name, axes } = operation;
    const dtypes = axes || name === "gelu"
      ? ["f32", "f16", "bf16"] as const
      : name === "lt"
      ? ["f32", "f16", "bf16", "i32", "u32"] as const
      : ["f32"] as const;
    for (const dtype of dtypes) {
      const args = `--op ${name} --dtype ${dtype} --shape ${
        axes ? [5, 3, 3, 7].slice(-axes.length).join("x") : "27x37"
      }`;
      const [{ reason }] = await tried(gpu, operation.starter(dtype), `${args} --strict`);
      const tensors = operation.inputs.length + operation.outputs.length;
      assert.equal(reason, tensors > 8 ? "limits" : undefined!, args);
    }
  }
});

gpuTest("a starter reads and writes the types that --in and --out give", async (gpu) => {
  const matmul = findOperation(OPERATIONS, "matmul");
  for (const b of ["q4_0", "q8_0", "f16"] as const) {
    const code = matmul.starter("bf16", { b, y: "f32" });
    const flags = /--op .*/.exec(code)![0];
    assert.equal(flags, `--op matmul --dtype bf16 --in b=${b} --out y=f32`);
    const [{ status, reason }] = await tried(gpu, code, `${flags} --shape 3x5x96 --strict`);
    assert.equal(status, "pass", reason!);
  }
});

gpuTest("the slowest starter passes at every default size", async (gpu) => {
  const code = findOperation(OPERATIONS, "mhc-post-pre").starter("f32");
  const results = await tried(gpu, code, "--op mhc-post-pre");
  assert(results.length >= 4);
  for (const { status, reason } of results) assert.equal(status, "pass", reason!);
});

gpuTest("starters pass golden files, whose metadata gives options and dtypes", async (gpu) => {
  const files = [
    ["leaky-relu", "f32", "leaky-relu-slope-2"],
    ["elu", "f32", "elu-near-zero"],
    ["gelu", "f16", "gelu-f16-odd-length"],
    ["mhc-gemm", "f32", "mhc-gemm-epilogue"],
    ["mhc-pre", "bf16", "mhc-pre-bf16"],
    ["mhc-post", "f32", "mhc-post-f32"],
  ] as const;
  for (const [name, dtype, file] of files) {
    const args = `--case ${ROOT}tests/fixtures/golden/${file}.safetensors`;
    const [{ status, reason }] = await tried(
      gpu,
      findOperation(OPERATIONS, name).starter(dtype),
      args,
    );
    assert.equal(status, "pass", `${file}: ${reason}`);
  }
});

Deno.test("a checkout with CRLF line ends gives the same starters", async () => {
  using folder = temporaryFolder();
  for (const name of ["bench", "kernels", "references", "wgsl"]) {
    cpSync(ROOT + name, `${folder.path}/${name}`, { recursive: true });
  }
  for (const name of readdirSync(folder.path, { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".wgsl")) continue;
    const path = `${folder.path}/${name}`;
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(/\r?\n/g, "\r\n"));
  }
  const copy = await import(pathToFileURL(`${folder.path}/bench/families.ts`).href);
  for (const [index, operation] of OPERATIONS.entries()) {
    for (const dtype of (["f32", "bf16"] as const).filter((it) => operation.dtypes.includes(it))) {
      assert.equal(copy.OPERATIONS[index].starter(dtype), operation.starter(dtype));
    }
  }
});
