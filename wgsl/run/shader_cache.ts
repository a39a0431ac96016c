import type { Shader } from "../read/dispatch.ts";
import { parseWithinLimits } from "../read/limits.ts";
import { usesSubgroups } from "../read/reflect.ts";
import { ModuleScope } from "../read/values/module_scope.ts";
import { compile } from "./compile/compile.ts";
import type { CpuProgram, Instrumentation } from "./compile/program.ts";

/** An entry point with its overrides. */
export interface CachedShader {
  scope: ModuleScope;
  usesSubgroups: boolean;
  program(instruments: Instrumentation): CpuProgram;
}

const MOST_KEPT = 32;
const kept = new Map<string, CachedShader>();

/** Shaders are kept between runs, which spares both compiling them and the engine's warm-up. */
export function shaderFor({ code, entryPoint, overrides = {} }: Shader): CachedShader {
  const settings = Object.entries(overrides).map(([key, value]) => [key, `${value} ${1 / value}`]);
  const key = JSON.stringify([entryPoint, settings]) + code;
  const shader = kept.get(key) ??
    prepare(new ModuleScope(parseWithinLimits(code), { ...overrides }), entryPoint);
  kept.delete(key);
  kept.set(key, shader);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value!);
  return shader;
}

function prepare(scope: ModuleScope, entryPoint?: string): CachedShader {
  const entry = scope.entryPoint(entryPoint);
  const programs: Record<string, CpuProgram> = {};
  return {
    scope,
    usesSubgroups: usesSubgroups(scope.module, entry),
    program(instruments): CpuProgram {
      const key = [instruments.taints, instruments.traces, instruments.logs].map(Boolean).join();
      return programs[key] ??= compile(scope, entry, instruments);
    },
  };
}
