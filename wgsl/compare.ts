// Compares what a GPU left in its buffers with what the CPU did, by the types that the shader wrote.

import { READERS } from "./read/decode.ts";
import { type Dispatch, isWindow } from "./read/dispatch.ts";
import { type ModuleVariable, reflect } from "./read/reflect.ts";
import { texelLayoutOf } from "./read/texture_formats.ts";
import { isSequence, type TypeLayout } from "./read/values/types.ts";
import { ATOMIC_ORDER, FILTERING, FLOAT_BITS } from "./run/compile/program.ts";
import { describeScalar, pathTo } from "./run/describe.ts";
import {
  type FinalBuffer,
  sanitizeAsync,
  type SanitizerInput,
  type SanitizerOptions,
  type SanitizerResult,
} from "./sanitize.ts";

const MOST_DIFFERENCES = 1000;

/**
 * How far two floats may lie apart by rounding: as a share, and at the least. Errors add up over a
 * kernel, and WGSL allows `sin` and `cos` one of 2⁻¹¹.
 */
const ROUNDING: Readonly<Record<string, Pick<ScalarFormat, "relative" | "absolute">>> = {
  f64: { relative: 2 ** -10 },
  f32: { relative: 2 ** -10, absolute: 2 ** -120 },
  f16: { relative: 2 ** -5, absolute: 2 ** -14 },
  bf16: { relative: 2 ** -5, absolute: 2 ** -120 },
};

const FORMATS: Readonly<Record<string, ScalarFormat>> = Object.fromEntries(
  Object.entries(READERS).map(([type, read]) => {
    return [type, { read, size: Number(type.replace(/\D+/, "")) / 8, ...ROUNDING[type] }];
  }),
);

/** What lets a GPU rightly give another value than the CPU, by more than a rounding error. */
const EXCUSES = [
  [ATOMIC_ORDER, "the order of atomics"],
  [FILTERING, "filtering"],
  [FLOAT_BITS, "a float that became bits or a branch"],
] as const;

interface ScalarFormat {
  size: number;
  read: typeof READERS[string];
  relative?: number;
  absolute?: number;
}

/** What a GPU left in one buffer. */
export interface GpuContents {
  bytes: ArrayBufferView;
  /** Where in the buffer they start. */
  offset?: number;
  /** The float type, such as `bf16`, that the shader keeps in integers, if it does. */
  packed?: string;
  /** Differences that are allowed beyond those of rounding. */
  atol?: number;
  rtol?: number;
}

/** A scalar of a buffer, with its name in the shader. */
interface LocatedScalar {
  format: ScalarFormat;
  name(): string;
}

type Locator = (offset: number) => LocatedScalar | undefined;

function leafAt(type: TypeLayout, offset: number): string {
  if (type.kind === "struct") {
    const member = type.members.findLast((it) => it.offset <= offset)!;
    return leafAt(member.type, offset - member.offset);
  }
  return isSequence(type) ? leafAt(type.element, offset % type.stride) : type.name;
}

/** One for each variable through which a buffer may be written, the latest first. */
function locatorsOf(dispatches: readonly Dispatch[], buffer: string, packed = ""): Locator[] {
  const locatorOf = (variable: ModuleVariable, { bindings }: Dispatch): Locator | [] => {
    const { name, layout, access } = variable;
    const bound = bindings[name];
    if (!bound || !("tensor" in bound) || bound.tensor !== buffer) return [];
    if (!isWindow(bound)) {
      const { encoding, bits, bytes } = texelLayoutOf(bound.format);
      const whole = FORMATS[(encoding === "float" ? "f" : "u") + bits];
      const format = encoding.endsWith("norm") ? { ...whole, absolute: 1 } : whole;
      return (at) => ({ format, name: () => `texel ${Math.floor(at / bytes)} of ${name}` });
    }
    if (access !== "read_write") return [];
    return (at) => {
      const offset = at - bound.offset;
      if (offset < 0 || offset >= bound.size) return undefined;
      const leaf = leafAt(layout, offset);
      const format = leaf[0] !== "f" && /^b?f/.test(packed) ? FORMATS[packed] : FORMATS[leaf];
      return { format, name: () => name + pathTo(layout, offset) };
    };
  };
  return dispatches.toReversed().flatMap((dispatch) => {
    const { code, entryPoint } = dispatch.shader;
    return reflect(code).entryPoint(entryPoint).variables.flatMap((it) => locatorOf(it, dispatch));
  });
}

/** The first scalars of a buffer that differ by more than rounding, among those that the CPU knows. */
function differencesIn(
  locators: readonly Locator[],
  cpu: FinalBuffer,
  { bytes, offset: first = 0, atol = 0, rtol = 0 }: GpuContents,
): { offset: number; text: string }[] {
  const theirs = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const candidates: (LocatedScalar & { offset: number; own: number; other: number })[] = [];
  let [squares, count] = [0, 0];
  for (const range of cpu.trusted()) {
    const [start, end] = [Math.max(range[0], first), Math.min(range[1], first + bytes.byteLength)];
    if (start >= end) continue;
    const ours = new DataView(cpu.read(start, end - start).buffer);
    for (let offset = start, found; offset < end; offset += found.format.size) {
      found = undefined;
      for (const locate of locators) found ??= locate(offset);
      if (!found || offset + found.format.size > end) break;
      const { read, relative = 0, absolute = 0 } = found.format;
      const [own, other] = [read(ours, offset - start), read(theirs, offset - first)];
      if (relative && Number.isFinite(own) && own !== 0) {
        [squares, count] = [squares + Number(own) ** 2, count + 1];
      }
      if (own === other || Object.is(own, other)) continue;
      const allowed = absolute + atol + (relative + rtol) * Math.abs(Number(own));
      const isClose = typeof own === "number" && Math.abs(own - Number(other)) <= allowed;
      if (isClose && allowed < Infinity || candidates.length >= 64 * MOST_DIFFERENCES) continue;
      candidates.push({ offset, own: Number(own), other: Number(other), ...found });
    }
  }
  // A small value is often the difference of larger ones, and carries their rounding errors.
  const typical = Math.sqrt(squares / count) || 0;
  return candidates
    .filter(({ own, other, format: { relative } }) =>
      !(relative && Math.abs(own - other) <= relative * typical)
    )
    .slice(0, MOST_DIFFERENCES)
    .map(({ offset, own, other, format, name }) => {
      const type = format.relative ? "f32" : "u32";
      const [gpu, cpu] = [other, own].map((it) => describeScalar(type, it));
      return { offset, text: `${name()} is ${gpu} on the GPU, but ${cpu} on the CPU` };
    });
}

/**
 * Compares the buffers that a GPU left with those of `run`, which `input` and `options` gave. If they
 * differ by more than rounding, the CPU runs again to see whether WGSL allows that.
 */
export async function mismatchWith(
  gpu: Readonly<Record<string, GpuContents>>,
  run: SanitizerResult,
  input: SanitizerInput,
  options: SanitizerOptions & { signal?: AbortSignal } = {},
): Promise<{ kind: "mismatch"; severity: "warning" | "note"; message: string } | undefined> {
  const differences = Object.entries(gpu).flatMap(([buffer, contents]) => {
    const locators = locatorsOf(input.dispatches, buffer, contents.packed);
    return differencesIn(locators, run.buffers[buffer], contents).map((it) => ({ ...it, buffer }));
  });
  if (differences.length === 0) return undefined;
  const checks = [{ needs: { taints: true }, watch: () => ({}) }];
  const { buffers } = await sanitizeAsync(input, { ...options, trace: undefined, checks });
  const excuses = differences.map(({ buffer, offset }) =>
    EXCUSES.find(([taint]) => buffers[buffer].taintAt(offset) & taint)?.[1]
  );
  const unexcused = differences[excuses.indexOf(undefined)];
  const message = unexcused
    ? `${unexcused.text}. Either the compiler or the driver is at fault, or the shader relies on ` +
      "what WGSL leaves open, such as the handling of an overflow"
    : `${differences[0].text}. It depends on ${excuses[0]}, so both may be right`;
  return { kind: "mismatch", severity: unexcused ? "warning" : "note", message };
}
