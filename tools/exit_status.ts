import { CommanderError } from "commander";
import { GpuError, InputError } from "../kernels/runtime/mod.ts";
import { printError } from "./output/terminal.ts";

/** What the process's exit status means. */
export const EXIT = { success: 0, wrong: 1, usage: 2, gpu: 3, interrupted: 130 } as const;

/** The exit statuses, for `--help`. */
export const EXIT_STATUS_HELP = `
Exit status:
  0    success
  1    a wrong result or a regression
  2    bad usage or input
  3    no usable GPU, or the GPU failed
  130  stopped by Ctrl-C`;

/** Prints an expected error as one message, and gives its status. Any other is a bug: rethrown. */
export function reportFailure(error: unknown): number {
  // Freeing resources after a failure can fail too; the first failure is the cause.
  if (error instanceof SuppressedError) return reportFailure(error.suppressed);
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.usage;
  if (error instanceof Deno.errors.BrokenPipe) return Deno.exitCode;
  const isUsage = error instanceof InputError || error instanceof Deno.errors.NotCapable;
  if (!isUsage && !(error instanceof GpuError)) throw error;
  printError(`error: ${error.message}`);
  return isUsage ? EXIT.usage : EXIT.gpu;
}
