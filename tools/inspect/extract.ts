// Writes one recorded call as a suite for `try`: its shader, its inputs and the outputs that it gave.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { checkCall } from "../../bench/inspect/check_call.ts";
import { type InspectedKernel, nameOf } from "../../bench/inspect/kernels.ts";
import type { CallEntry, Recording } from "../../bench/inspect/recording.ts";
import { scalarOf, tailOf } from "../../bench/try/binding/layouts.ts";
import { SUITE_FORMAT } from "../../bench/try/suite/schema.ts";
import { type DType, DTYPES, InputError, sizeOf } from "../../kernels/runtime/mod.ts";
import { decode } from "../../wgsl/read/decode.ts";
import { isWindow } from "../../wgsl/read/dispatch.ts";
import { reflect } from "../../wgsl/read/reflect.ts";
import { safetensorsHeader } from "../formats/safetensors.ts";
import { printError } from "../output/terminal.ts";
import { withFileErrors } from "../system_errors.ts";

const CHECK_STEPS = 400e6;

function kernelNamed(name: string, kernels: readonly InspectedKernel[]): InspectedKernel {
  const exact = kernels.filter((it) => nameOf(it) === name || it.id === name);
  const found = exact.length > 0 ? exact : kernels.filter((it) => nameOf(it).includes(name));
  if (found.length === 1) return found[0];
  const names = (found.length > 0 ? found : kernels).slice(0, 20).map(nameOf).join(", ");
  throw new InputError(`--extract must name one kernel, such as ${names}`);
}

/** The first recorded call that shows an error, or else the first. */
async function callOf(kernel: InspectedKernel, recording: Recording): Promise<CallEntry> {
  let first: CallEntry | undefined;
  for (const key of kernel.callKeys) {
    const call = recording.get(key) as CallEntry;
    const report = await checkCall(kernel, call, { stepBudget: CHECK_STEPS });
    if (typeof report !== "string" && report.findings.some((it) => it.severity === "error")) {
      return call;
    }
    first ??= call;
  }
  if (first) return first;
  throw new InputError(`cannot extract ${nameOf(kernel)}: none of its calls was recorded`);
}

/** A call's tensors by name, and the values that `try` must set apart from those. */
function tensorsOf(kernel: InspectedKernel, { bindings, before, after }: CallEntry) {
  const { code, entryPoint, overrides } = kernel.shader;
  const shader = reflect(code).entryPoint(entryPoint);
  const tensors = new Map<string, { dtype: DType; shape: number[]; bytes: Uint8Array }>();
  const set: Record<string, string> = {};
  for (const { name, key } of shader.overrides) {
    if (key in overrides!) set[name] = `${overrides![key]}`;
  }
  for (const { name, layout } of shader.variables) {
    const bound = bindings[name];
    if (!ArrayBuffer.isView(bound) && !(isWindow(bound) && bound.tensor === name)) {
      throw new InputError(`cannot extract ${nameOf(kernel)}: ${name} is no buffer of its own`);
    }
    // `try` sets the fields before a struct's array, and takes the array as the tensor.
    const start = tailOf(layout)?.offset ?? 0;
    const found = ArrayBuffer.isView(bound) ? bound as Uint8Array : before[name];
    for (
      const [path, values] of start > 0
        ? Object.entries(decode(name, layout, found.subarray(0, start)))
        : []
    ) {
      set[path] = values.join();
    }
    const dtype = DTYPES.find((it) => it === scalarOf(layout)) ?? "u32";
    for (const [tensor, whole] of [[name, found], [`want.${name}`, after[name]]] as const) {
      const bytes = whole?.subarray(start);
      if (bytes) tensors.set(tensor, { dtype, shape: [bytes.length / sizeOf(dtype)], bytes });
    }
  }
  return { tensors, set };
}

/** Writes the kernel called `name` into a new folder that is named after it. */
export async function extractKernel(
  name: string,
  kernels: readonly InspectedKernel[],
  recording: Recording,
): Promise<void> {
  const kernel = kernelNamed(name, kernels);
  const folder = nameOf(kernel).replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-/, "");
  if (existsSync(folder)) throw new InputError(`cannot extract into ${folder}: it exists already`);
  const call = await callOf(kernel, recording);
  const { tensors, set } = tensorsOf(kernel, call);
  const suite = {
    name: folder,
    shader: "kernel.wgsl",
    entry: kernel.shader.entryPoint,
    case: "call.safetensors",
    workgroups: call.grid.join(),
    ...Object.keys(set).length > 0 && { set },
  };
  const parts = [safetensorsHeader(tensors), ...tensors.values().map(({ bytes }) => bytes)];
  await withFileErrors(`write ${folder}`, async () => {
    await Deno.mkdir(folder);
    await Deno.writeTextFile(join(folder, suite.shader), kernel.shader.code);
    await Deno.writeFile(join(folder, suite.case), ReadableStream.from(parts));
    await Deno.writeTextFile(
      join(folder, "suite.toml"),
      stringify({ format: SUITE_FORMAT, kernel: [suite] }),
    );
  });
  printError(
    `Wrote call ${call.call} of ${nameOf(kernel)}. Run it with: kgauge try ${
      join(folder, "suite.toml")
    }`,
  );
}
