/**
 * The `kgauge` command.
 *
 * @module
 */

import { Command } from "commander";
import config from "../deno.json" with { type: "json" };
import { EXIT_STATUS_HELP, reportFailure } from "./exit_status.ts";
import { writeStderr, writeStdout } from "./output/terminal.ts";

/** Each command is loaded only when it is needed, so none pays for another's dependencies. */
const COMMANDS: Readonly<Record<string, () => Promise<{ createCommand(): Command }>>> = {
  devices: () => import("./commands/devices.ts"),
  check: () => import("./commands/check.ts"),
  bench: () => import("./commands/bench.ts"),
  run: () => import("./commands/run.ts"),
  selftest: () => import("./commands/selftest.ts"),
  peaks: () => import("./commands/peaks.ts"),
  try: () => import("./commands/try.ts"),
  inspect: () => import("./commands/inspect.ts"),
  shader: () => import("./commands/shader.ts"),
  sweep: () => import("./commands/sweep.ts"),
  tune: () => import("./commands/tune.ts"),
  compare: () => import("./commands/compare.ts"),
  report: () => import("./commands/report.ts"),
  page: () => import("./commands/page.ts"),
};

// In a bundle, a thread that computes answers starts here too, and never gets past this line.
if (self.name?.startsWith("kgauge-answers ")) await import("./answer_threads.ts");

const program = new Command("kgauge")
  .description("Check and time WebGPU compute kernels.")
  .version(config.version)
  .showHelpAfterError("(add --help for usage)")
  .addHelpText("after", EXIT_STATUS_HELP)
  .configureOutput({
    writeOut: writeStdout,
    writeErr: writeStderr,
    // Help has no colours, and on Windows asking for them needs the permission to read the release.
    getOutHasColors: () => false,
    getErrHasColors: () => false,
  })
  .exitOverride();
const requested = Object.hasOwn(COMMANDS, Deno.args[0]) ? [Deno.args[0]] : Object.keys(COMMANDS);
for (const name of requested) {
  const { createCommand } = await COMMANDS[name]();
  program.addCommand(createCommand().copyInheritedSettings(program));
}

try {
  await program.parseAsync(Deno.args, { from: "user" });
} catch (error) {
  Deno.exitCode = reportFailure(error);
}
// An interrupted command leaves GPU work behind, which must not keep the process alive.
Deno.exit();
