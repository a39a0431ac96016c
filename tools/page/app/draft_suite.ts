// A draft as a suite. The page runs just what it downloads.

import { shapeIn } from "../../../bench/cases/options.ts";
import type { Experiment } from "../../../bench/try/experiment.ts";
import { formatSuite, type Suite } from "../../../bench/try/suite/suite.ts";
import { InputError } from "../../../wgsl/read/errors.ts";
import type { PackedSuite } from "../messages.ts";
import { type Draft, OWN } from "./draft.ts";
import { isInput, outputName, ownShaderOf, sizesOf } from "./own_shader.ts";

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

/** A suite leaves out a table that is empty. */
function recordOf(entries: string[][]): Record<string, string> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function ownWork(draft: Draft): DraftWork {
  const { perThread, fields = {} } = draft;
  const shader = ownShaderOf(draft);
  // Any work will do to get the compiler's own message.
  if (!shader) return { out: { y: "f32[1]" } };
  const { buffers, samplers, values } = shader;
  const outputs = buffers.filter(outputName);
  if (outputs.length === 0) {
    throw new InputError("Under Buffers, make one of the read_write buffers an output");
  }
  const bindings = buffers.flatMap((buffer) => {
    const { name, role } = buffer;
    if (role === "zeroed") return [[name, `zeros,${name}`]];
    return role === "inPlace" ? [[name, `${name},${outputName(buffer)}`]] : [];
  });
  const workgroups = fields["reference workgroups"]?.trim() || shader.referenceWorkgroups;
  const references = { js: { file: "reference.js" }, wgsl: { file: "reference.wgsl", workgroups } };
  return {
    entry: shader.entryPoints.length > 1 ? shader.entry : undefined,
    in: recordOf(buffers.filter(isInput).map(({ name, type }) => [name, type])),
    out: recordOf(outputs.map((it) => [outputName(it)!, it.type.replace(/:.*/, "")])),
    size: shader.sizes ? sizesOf(shader.sizes) : undefined,
    bind: recordOf([...bindings, ...samplers]),
    scratch: recordOf(
      buffers.filter((it) => it.role === "scratch").map((it) => [it.name, it.type]),
    ),
    set: recordOf(values.filter(([, value]) => value.trim())),
    workgroups: perThread.trim() ? undefined : shader.workgroups,
    rtol: tolerance("rtol", fields.rtol),
    atol: tolerance("atol", fields.atol),
    allowVariation: fields.variation === "allowed" || undefined,
    ref: new Map(Object.entries(references)).get(fields.reference),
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
