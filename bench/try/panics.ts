import type { Gpu } from "../../kernels/runtime/mod.ts";
import { findPanic } from "../../wgsl/check/panics.ts";
import { placeOf } from "../../wgsl/read/syntax/error.ts";
import { CompileError, excerptOf, type ExpandedSource } from "../../wgsl/read/template/source.ts";
import { compilerOf } from "../harness/verify/known_faults.ts";

/** Throws a `CompileError` if making a pipeline would end the process. macOS has no SPIR-V. */
export function assertNoPanic(gpu: Gpu, source: ExpandedSource, entryPoint: string): void {
  const { userAgent, platform } = navigator;
  if (compilerOf(gpu) !== "naga" || !/^Deno/.test(userAgent) || /^Mac/.test(platform)) return;
  const panic = findPanic(source.code, entryPoint);
  if (!panic) return;
  const { line, column } = placeOf(source.code, panic.at.start);
  const origin = source.locate(line, column);
  throw new CompileError(origin, `Deno's compiler (naga) crashes on ${panic.construct}`, [
    ...excerptOf(origin),
    `It is valid WGSL, and --on dawn runs it. For Deno, ${panic.wayRound}.`,
  ]);
}
