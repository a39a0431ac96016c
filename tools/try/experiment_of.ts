import { flagOf } from "../../bench/cases/options.ts";
import { distinctStems } from "../../bench/try/files.ts";
import type { Experiment, Setup, ShaderSweep } from "../../bench/try/experiment.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { givenOptions } from "../operation_flags.ts";
import { STDIN } from "../read_file.ts";
import { SCOPED_FLAGS, type TryFlags, WORK_FLAGS } from "./flags.ts";

/** The scope of the shader that `--ref` names. */
const REF = "ref";

function sweptValues(name: string, list: string): (number | string)[] {
  const values = list.split(",").map((text) => text.trim()).map((text) => {
    if (text !== "" && Number.isFinite(Number(text))) return Number(text);
    if (/^[\w.<>+-]+$/.test(text)) return text;
    throw new InputError(`--sweep ${name} takes numbers or words joined by commas, not "${text}"`);
  });
  return [...new Set(values)];
}

/** What the flags say for one shader alone; or with no `shader`, for all. */
function setupOf(flags: TryFlags, shader?: string): Setup & ShaderSweep {
  const entries = SCOPED_FLAGS.flatMap((flag) => {
    const uses = flags[flag]?.filter((use) => use.shader === shader) ?? [];
    if (uses.length === 0) return [];
    if (flag === "where") return [[flag, uses.map(({ value }) => value)]];
    if (uses[0].name === undefined) return [[flag, uses.at(-1)!.value]];
    const assigned = uses.map(({ name, value }) => [
      name,
      flag === "sweep" ? sweptValues(name!, value) : value,
    ]);
    return [[flag, Object.fromEntries(assigned)]];
  });
  return Object.fromEntries(entries);
}

/** The experiment that a command line describes. */
export function experimentOf(paths: readonly string[], flags: TryFlags): Experiment {
  const files = paths.map((path) => path === "-" ? STDIN : path);
  const stems = distinctStems(files);
  const scopes = flags.ref === undefined ? stems : [...stems, REF];
  for (const flag of SCOPED_FLAGS) {
    const stray = flags[flag]?.find(({ shader }) =>
      shader !== undefined && !scopes.includes(shader)
    );
    if (!stray) continue;
    throw new InputError(
      `${flagOf(flag)} is for ${stray.shader}, but the shaders are ${scopes.join(", ")}`,
    );
  }
  return {
    ...Object.fromEntries(WORK_FLAGS.map((flag) => [flag, flags[flag]])),
    options: givenOptions(flags),
    ...setupOf(flags),
    ref: flags.ref === undefined ? undefined : { file: flags.ref, ...setupOf(flags, REF) },
    shaders: files.map((file, index) => ({ file, ...setupOf(flags, stems[index]) })),
  };
}
