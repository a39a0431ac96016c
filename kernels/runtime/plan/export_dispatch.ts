import { decode } from "../../../wgsl/read/decode.ts";
import {
  type Dispatch,
  isWindow,
  type Variable,
  type Window,
} from "../../../wgsl/read/dispatch.ts";
import { pruned } from "../../../wgsl/read/prune.ts";
import { reflect } from "../../../wgsl/read/reflect.ts";
import { interfaceOf } from "../../../wgsl/read/shader_interface.ts";
import { bytesOf } from "../tensor/dtype.ts";

/** A variable that is bound to constant contents. */
export interface ExportedUniform extends Variable {
  /** What to upload. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** The same as numbers, by path, such as `params.end`. */
  readonly values: Readonly<Record<string, readonly number[]>>;
}

/** All that another engine needs to run one of a plan's dispatches. */
export interface ExportedDispatch {
  readonly label: string;
  /** WGSL that stands alone, under a comment that gives the other fields. */
  readonly code: string;
  /** Workgroups along x, y and z. */
  readonly grid: Dispatch["grid"];
  /** The variables over a plan's tensors and scratch areas, with the bytes that each sees. */
  readonly buffers: readonly (Variable & Window)[];
  /** The other variables. */
  readonly uniforms: readonly ExportedUniform[];
  /** Values for the pipeline's `constants`. */
  readonly overrides: Readonly<Record<string, number>>;
}

const LINE = /\S.{0,96}(?= |$)|\S+/g;

function commentOn(
  { label, grid, buffers, uniforms, overrides }: Omit<ExportedDispatch, "code">,
  scratch: readonly string[],
): string {
  const settings = (values: object): string =>
    Object.entries(values).map(([name, value]) => `${name}=${value}`).join(" ");
  const lines = [
    `${label}: dispatch ${grid.join(" × ")} workgroups.`,
    ...buffers.map(({ name, tensor, offset, size }) => {
      const kind = scratch.includes(tensor) ? "scratch area" : "tensor";
      const from = offset ? `, from ${offset}` : "";
      return `Bind ${name} to ${size} bytes of ${kind} ${tensor}${from}.`;
    }),
    ...uniforms.map(({ values }) => `Set ${settings(values)}`),
    Object.keys(overrides).length > 0 ? `Override ${settings(overrides)}` : "",
  ];
  return lines.flatMap((line) => line.match(LINE) ?? []).map((line) => `// ${line}\n`).join("");
}

/** A dispatch, less all that its entry point cannot reach. `scratch` names the scratch areas. */
export function exportDispatch(
  { shader, grid, bindings }: Dispatch,
  scratch: readonly string[],
): ExportedDispatch {
  const code = pruned(shader.code, shader.entryPoint);
  const kept = reflect(code);
  const buffers: (Variable & Window)[] = [];
  const uniforms: ExportedUniform[] = [];
  for (const variable of interfaceOf({ ...shader, variables: undefined }).variables) {
    const bound = bindings[variable.name];
    if (isWindow(bound)) buffers.push({ ...variable, ...bound });
    else {
      const bytes = bytesOf(bound as ArrayBufferView).slice();
      const { name, layout } = kept.variables.find(({ name }) => name === variable.name)!;
      uniforms.push({ ...variable, bytes, values: decode(name, layout, bytes) });
    }
  }
  const overrides = Object.fromEntries(
    Object.entries(shader.overrides ?? {})
      .filter(([key]) => kept.overrides.some((it) => it.key === key)),
  );
  const exported = { label: shader.label, grid, buffers, uniforms, overrides };
  return { ...exported, code: commentOn(exported, scratch) + code };
}
