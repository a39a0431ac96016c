// Writes one recorded call as a suite for `try`: its shader, its inputs and the outputs that it gave.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { type CallReport, checkCall, KERNEL_STEPS } from "../../bench/inspect/check_call.ts";
import type { InspectedKernel } from "../../bench/inspect/kernels.ts";
import type { CallEntry } from "../../bench/inspect/recording.ts";
import { trailingArray } from "../../wgsl/read/values/types.ts";
import { bytesIn, scalarOf } from "../../bench/try/binding/layouts.ts";
import { WANT } from "../../bench/try/binding/wiring.ts";
import { SUITE_FORMAT } from "../../bench/try/suite/schema.ts";
import { DTYPES, InputError, type LayoutInit, sizeOf } from "../../kernels/runtime/mod.ts";
import { decode } from "../../wgsl/read/decode.ts";
import type { Texture } from "../../wgsl/read/dispatch.ts";
import { type ModuleVariable, reflect } from "../../wgsl/read/reflect.ts";
import { handleOf } from "../../wgsl/read/shader_interface.ts";
import { texelLayoutOf } from "../../wgsl/read/texture_formats.ts";
import { safetensorsHeader } from "../formats/safetensors.ts";
import { printError } from "../output/terminal.ts";
import { withFileErrors } from "../system_errors.ts";

interface ExtractedCase {
  tensors: Map<string, LayoutInit & { bytes: Uint8Array }>;
  set: Record<string, string>;
  bind: Record<string, string>;
}

function kernelNamed(name: string, kernels: readonly InspectedKernel[]): InspectedKernel {
  const exact = kernels.filter((it) => it.name === name || it.id === name);
  const found = exact.length > 0 ? exact : kernels.filter((it) => it.name.includes(name));
  if (found.length === 1) return found[0];
  const names = (found.length > 0 ? found : kernels).slice(0, 20).map((it) => it.name).join(", ");
  throw new InputError(`--extract must name one kernel, such as ${names}`);
}

/** The first recorded call that shows an error, or else the one that made a NaN, or else the first. */
async function callOf(kernel: InspectedKernel): Promise<CallEntry> {
  const shows = ({ findings }: CallReport): boolean =>
    findings.some(({ severity, kind }) => severity === "error" || kind === "non-finite");
  for (const call of kernel.recordedCalls()) {
    if (shows(await checkCall(kernel, call, { stepBudget: KERNEL_STEPS }))) return call;
  }
  for (const { call, inputs } of kernel.nanReports()) {
    if (!inputs) continue;
    // The GPU keeps no outputs of such a call.
    const report = await checkCall(kernel, inputs, { stepBudget: KERNEL_STEPS, nonFinite: true });
    const after = shows(report) && report.outputs!();
    if (after) return { ...inputs, kind: "call", call, after };
  }
  const [first] = kernel.recordedCalls();
  if (first) return first;
  throw new InputError(`cannot extract ${kernel.name}: none of its calls was recorded`);
}

/** The tensor that `try` turns back into this texture, if there is one. */
function texelsOf({ format, extent }: Texture, variable: ModuleVariable): LayoutInit | undefined {
  const { channels, bits, encoding } = texelLayoutOf(format);
  const kind = encoding === "float" ? "f" : encoding.startsWith("s") ? "i" : "u";
  const dtype = DTYPES.find((it) => it === kind + bits);
  const { dimension, storage } = handleOf(variable);
  if (!dtype || !storage && !format.match(/^r.*(float|int|8.norm)$/)) return undefined;
  const rank = { "1d": 1, "2d": 2 }[dimension as string] ?? 3;
  return { dtype, shape: [...extent.slice(0, rank).reverse() as number[], channels.length] };
}

/** A call's tensors by name, and what `try` must be told apart from those. */
function caseOf(kernel: InspectedKernel, { bindings, before, after }: CallEntry): ExtractedCase {
  const { code, entryPoint, overrides = {} } = kernel.shader;
  const shader = reflect(code).entryPoint(entryPoint);
  const { tensors, set, bind }: ExtractedCase = { tensors: new Map(), set: {}, bind: {} };
  for (const { name, key } of shader.overrides) {
    if (key in overrides) set[name] = `${overrides[key]}`;
  }
  for (const variable of shader.variables) {
    const [{ name, layout }, bound] = [variable, bindings[variable.name]];
    const refusal = (cause: string): InputError =>
      new InputError(`cannot extract ${kernel.name}: ${name} ${cause}`);
    if ("sampler" in bound) {
      const { magFilter = "nearest", addressModeU = "clamp-to-edge" } = bound.sampler;
      bind[name] = `${magFilter},${addressModeU}`;
      continue;
    }
    if ("tensor" in bound && bound.tensor !== name) throw refusal("shares its buffer");
    const found = "tensor" in bound ? before[name] : bound as Uint8Array;
    // `try` sets the fields before a struct's array, and takes the array as the tensor.
    const start = trailingArray(layout)?.offset ?? 0;
    const header = start > 0 ? decode(name, layout, found.subarray(0, start)) : {};
    for (const [path, values] of Object.entries(header)) set[path] = values.join();
    const dtype = DTYPES.find((it) => it === scalarOf(layout)) ?? "u32";
    const tensor = "format" in bound
      ? texelsOf(bound, variable)
      : { dtype, shape: [(found.length - start) / sizeOf(dtype)] };
    if (!tensor) throw refusal("has a format that try cannot bind");
    for (const [key, bytes] of [[name, found], [WANT + name, after[name]]] as const) {
      if (!bytes) continue;
      tensors.set(key, { ...tensor, bytes: bytes.subarray(start, start + bytesIn(tensor)) });
    }
  }
  return { tensors, set, bind };
}

/** Writes the kernel called `name` into a new folder that is named after it. */
export async function extractKernel(
  name: string,
  kernels: readonly InspectedKernel[],
): Promise<void> {
  const kernel = kernelNamed(name, kernels);
  const folder = kernel.name.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-/, "");
  if (existsSync(folder)) throw new InputError(`cannot extract into ${folder}: it exists already`);
  const call = await callOf(kernel);
  const { tensors, set, bind } = caseOf(kernel, call);
  const suite = {
    name: folder,
    shader: "kernel.wgsl",
    entry: kernel.shader.entryPoint,
    case: "call.safetensors",
    workgroups: call.grid.join(),
    ...Object.keys(set).length > 0 && { set },
    ...Object.keys(bind).length > 0 && { bind },
  };
  const parts = [safetensorsHeader(tensors), ...tensors.values().map(({ bytes }) => bytes)];
  const path = join(folder, "suite.toml");
  await withFileErrors(`write ${folder}`, async () => {
    await Deno.mkdir(folder);
    await Deno.writeTextFile(join(folder, suite.shader), kernel.shader.code);
    await Deno.writeFile(join(folder, suite.case), ReadableStream.from(parts));
    await Deno.writeTextFile(path, stringify({ format: SUITE_FORMAT, kernel: [suite] }));
  });
  printError(`Wrote call ${call.call} of ${kernel.name}. Run it with: kgauge try ${path}`);
}
