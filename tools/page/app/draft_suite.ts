// A draft as a suite. The page runs just what it downloads.

import { shapeIn } from "../../../bench/cases/options.ts";
import type { Experiment } from "../../../bench/try/experiment.ts";
import { formatSuite, type Suite } from "../../../bench/try/suite/suite.ts";
import { InputError } from "../../../wgsl/read/errors.ts";
import type { PackedSuite } from "../packed_suite.ts";
import { type Draft, OWN } from "./draft.ts";
import { type BufferField, isInput, outputName, ownShaderOf, sizesOf } from "./own_shader.ts";

/** The workbench's shader, in findings and errors. */
export const SHADER_FILE = "kernel.wgsl";

const SUITE_FILE = "suite.toml";

type DraftWork = Omit<Experiment, "shaders">;

function operationWork({ op, dtype, shape }: Draft): DraftWork {
  const sizes = shapeIn(shape);
  if (sizes || !shape.trim()) return { op, dtype, shape: sizes && [sizes] };
  throw new InputError(
    `Shape must be positive sizes joined by x, such as 1024x1024, not "${shape}"`,
  );
}

function tolerance(name: string, text = ""): number | undefined {
  if (!text.trim()) return undefined;
  if (Number(text) >= 0 && Number(text) < Infinity) return Number(text);
  throw new InputError(`${name} must be a number of 0 or more, not "${text}"`);
}

function ownWork(draft: Draft): DraftWork {
  const { perThread, fields = {} } = draft;
  const shader = ownShaderOf(draft);
  // Any work will do to get the compiler's own message.
  if (!shader) return { out: { y: "f32[1]" } };
  const table = (
    entryOf: (buffer: BufferField) => string[] | false | undefined,
    more: string[][] = [],
  ): Record<string, string> | undefined => {
    const entries = [...shader.buffers.map(entryOf), ...more].filter(Array.isArray);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const out = table((it) => outputName(it) ? [outputName(it)!, it.type.replace(/:.*/, "")] : false);
  if (!out) throw new InputError("Under Buffers, make one of the read_write buffers an output");
  const referenceGrid = fields["reference workgroups"]?.trim() || shader.referenceWorkgroups;
  return {
    entry: shader.entryPoints.length > 1 ? shader.entry : undefined,
    in: table((it) => isInput(it) && [it.name, it.type]),
    out,
    size: shader.sizes ? sizesOf(shader.sizes) : undefined,
    bind: table(
      (it) =>
        it.role === "zeroed"
          ? [it.name, `zeros,${it.name}`]
          : it.role === "inPlace" && [it.name, `${it.name},${outputName(it)}`],
      shader.samplers,
    ),
    scratch: table(({ name, role, type }) => role === "scratch" && [name, type]),
    set: table(() => false, shader.values.filter(([, value]) => value.trim())),
    workgroups: perThread.trim() ? undefined : shader.workgroups,
    rtol: tolerance("rtol", fields.rtol),
    atol: tolerance("atol", fields.atol),
    allowVariation: fields.variation === "allowed" || undefined,
    ref: fields.reference === "js"
      ? { file: "reference.js" }
      : fields.reference === "wgsl"
      ? { file: "reference.wgsl", workgroups: referenceGrid }
      : undefined,
  };
}

/** Throws an `InputError` that names a field which cannot be read. */
export function suiteOf(draft: Draft, options: Suite["options"] = {}): PackedSuite {
  const { op, code, workgroups, perThread, fields = {} } = draft;
  const work = op === OWN ? ownWork(draft) : operationWork(draft);
  const experiment = {
    ...work,
    workgroups: workgroups.trim() || work.workgroups,
    perThread: perThread.trim() || undefined,
    shaders: [{ file: SHADER_FILE }],
  };
  const reference = (language: string): [string, string][] =>
    work.ref?.file.endsWith(language) ? [[work.ref.file, fields[language] ?? ""]] : [];
  const toml = formatSuite({ experiments: [experiment], options }, String);
  return {
    name: SUITE_FILE,
    texts: [[SUITE_FILE, toml], [SHADER_FILE, code], ...reference("wgsl")],
    modules: reference("js"),
    tensors: [],
  };
}
