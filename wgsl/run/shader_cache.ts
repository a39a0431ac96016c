import { compile } from "./compile/compile.ts";
import type { CpuProgram, Instrumentation } from "./compile/program.ts";
import { usesSubgroups } from "../read/reflect.ts";
import { parse } from "../read/syntax/parse.ts";
import { ModuleScope } from "../read/values/module_scope.ts";
import type { SanitizedDispatch } from "./launches.ts";

/** An entry point with its overrides. */
export interface CachedShader {
  usesSubgroups: boolean;
  program(instruments: Instrumentation): CpuProgram;
}

const MOST_KEPT = 32;
const kept = new Map<string, CachedShader>();

/** Shaders are kept between runs, which spares both compiling them and the engine's warm-up. */
export function shaderFor({ code, entryPoint, overrides = {} }: SanitizedDispatch): CachedShader {
  const settings = Object.entries(overrides).map(([key, value]) => [key, `${value} ${1 / value}`]);
  const key = JSON.stringify([entryPoint, settings]) + code;
  const shader = kept.get(key) ??
    prepare(new ModuleScope(parse(code), { ...overrides }), entryPoint);
  kept.delete(key);
  kept.set(key, shader);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value!);
  return shader;
}

function prepare(scope: ModuleScope, entryPoint?: string): CachedShader {
  const entry = scope.entryPoint(entryPoint);
  const programs: CpuProgram[] = [];
  return {
    usesSubgroups: usesSubgroups(scope.module, entry),
    program: (instruments) =>
      programs[Number(instruments.taints) + 2 * Number(instruments.traces)] ??= compile(
        scope,
        entry,
        instruments,
      ),
  };
}
