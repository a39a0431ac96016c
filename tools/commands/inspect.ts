import { existsSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { type AcceptedFinding, acceptedText, parseAccepted } from "../../bench/inspect/accepted.ts";
import { judgeRecording } from "../../bench/inspect/inspection.ts";
import { indexOf } from "../../bench/inspect/kernels.ts";
import type { Results } from "../../bench/results/results.ts";
import { GpuError, InputError } from "../../kernels/runtime/mod.ts";
import { EXIT } from "../exit_status.ts";
import { assertDistinct, assertOutput, isStdout, replaceFile } from "../files.ts";
import { addExplainFlags, finiteNumber, repeatable, runnerOptionsOf } from "../flags.ts";
import { extractKernel } from "../inspect/extract.ts";
import { inspectionView } from "../inspect/view.ts";
import { type RecordedRun, recordProgram } from "../inspect/record_program.ts";
import { stoppedStatus } from "../interrupt.ts";
import { measure, type MeasureFlags } from "../measure.ts";
import { addRuntimeFlag } from "../open_gpu.ts";
import { addOutputFlags } from "../output/emit_results.ts";
import { printError } from "../output/terminal.ts";
import { readText } from "../read_file.ts";
import { requirePermissions, type RuntimeName } from "../runtimes/runtime.ts";

interface InspectFlags extends MeasureFlags {
  kernel?: string[];
  sanitize: "sample" | "full";
  time: boolean;
  accepted?: string;
  acceptAll?: boolean;
  extract?: string[];
  duration?: number;
  show?: boolean;
}

const EXAMPLES = `
Examples:
  kgauge inspect -- node app.mjs
  kgauge inspect -o run.json -- deno run -A app.ts --frames 10
  kgauge inspect --duration 5 http://localhost:5173/
  kgauge inspect --extract matmul/main -- node app.mjs`;

/** A day. A timer cannot wait for much more than three weeks. */
const MOST_SECONDS = 86_400;

const NOTHING = "It must use compute shaders through navigator.gpu or npm's webgpu, under Deno, " +
  "under Node 20.16 or later, or in a page";

function parseSeconds(text: string): number {
  if (finiteNumber(text) > 0 && Number(text) <= MOST_SECONDS) return Number(text);
  throw new InvalidArgumentError(`It must be above 0, and at most ${MOST_SECONDS}.`);
}

async function readAccepted(
  { accepted: path, acceptAll }: InspectFlags,
): Promise<AcceptedFinding[]> {
  if (acceptAll && !path) throw new InputError("--accept-all needs --accepted FILE to write to");
  if (!path || acceptAll && !existsSync(path)) return [];
  return parseAccepted(await readText(path, { mostMiB: 16, what: "accepted findings" }), path);
}

/** Runs the program or opens the page. */
async function record(
  command: readonly string[],
  flags: InspectFlags,
  owner: DisposableStack,
): Promise<RecordedRun> {
  const { kernel: filters = [], duration: seconds, show, json, csv, output } = flags;
  if (command.length === 1 && /^(https?|file):\/\/|\.html?$/i.test(command[0])) {
    const { recordPage } = await import("../inspect/record_page.ts");
    return await recordPage(command[0], { filters, seconds, show });
  }
  if (seconds !== undefined || show) throw new InputError("--duration and --show are for a page");
  const quiet = Boolean(json || csv || isStdout(output));
  return await recordProgram(command, owner, { filters, quiet });
}

async function inspect(command: string[], flags: InspectFlags): Promise<void> {
  const { output, sanitize, strict, extract = [] } = flags;
  requirePermissions("inspect", "run");
  const accepted = await readAccepted(flags);
  await assertDistinct([output, flags.acceptAll ? flags.accepted : undefined]);
  if (output !== undefined) await assertOutput(output, [flags.accepted]);
  using owner = new DisposableStack();
  const { recording, failure, isStopped } = await record(command, flags, owner);
  const index = indexOf(recording);
  if (failure) printError(`error: the program failed: ${failure}`);
  if (index.kernels.length === 0) {
    if (failure || isStopped) return void (Deno.exitCode = failure ? EXIT.wrong : stoppedStatus());
    throw new InputError(
      flags.kernel
        ? `no kernel's label or entry point contains ${flags.kernel.join(" or ")}`
        : `the program dispatched no kernel. ${NOTHING}`,
    );
  }

  const { device } = index.kernels[0];
  let judged: Results | undefined;
  await measure({
    command: "inspect",
    flags: { ...flags, on: flags.on ?? [device.runtime as RuntimeName] },
    header: { device, failure },
    async perform({ open, onResult, signal }) {
      // Findings need no GPU, so a runtime that is missing costs only the times.
      using gpu = !flags.time ? undefined : await open().catch((error) => {
        if (flags.on || !(error instanceof InputError || error instanceof GpuError)) throw error;
        return void printError(`warning: nothing is timed: ${error.message}. Or try --on deno`);
      });
      const { explain } = runnerOptionsOf(flags);
      const options = { gpu, sanitize, strict, accepted, explain, signal, onResult };
      judged = await judgeRecording(index, options);
      return { ...judged, failure, ...isStopped && { interrupted: true } };
    },
    view: (run) => inspectionView(run, flags),
    warnings: ({ gaps = [] }) => gaps.map((gap) => `note: ${gap}`),
    isWrong: ({ status }) => status === "fail" && !flags.acceptAll,
  });
  if (!judged) return;
  Deno.exitCode ||= failure ? EXIT.wrong : isStopped ? stoppedStatus() : EXIT.success;
  if (flags.acceptAll) {
    await replaceFile(flags.accepted!, acceptedText(accepted, judged.results));
    printError(`Accepted these findings in ${flags.accepted}`);
  }
  for (const name of extract) await extractKernel(name, index.kernels);
}

/** `kgauge inspect`. */
export function createCommand(): Command {
  const command = new Command("inspect")
    .description("check and time every kernel of a running program or page")
    .usage("[options] -- COMMAND… | URL | FILE.html")
    .argument("<command...>", "a command that runs Deno or Node, after --; or a page")
    .option(
      "--kernel <text>",
      "record only kernels whose label or entry point contains this; may be repeated",
      repeatable(String),
    )
    .addOption(
      new Option("--sanitize <how>", "how much of each recorded call runs on the CPU")
        .choices(["sample", "full"]).default("sample"),
    )
    .option("--strict", "fail on warnings too")
    .option("--no-time", "check the kernels, and do not time them")
    .option("--accepted <file>", "report the findings that are listed there as notes")
    .option("--accept-all", "add this run's errors and warnings to that file")
    .option(
      "--extract <kernel>",
      "write a call of this kernel to a new folder, as a suite for try; may be repeated",
      repeatable(String),
    )
    .option(
      "--duration <seconds>",
      "record a page for this long, and not until Ctrl-C",
      parseSeconds,
    )
    .option("--show", "open a page in a window, so that you can use it");
  addRuntimeFlag(
    addExplainFlags(command),
    "the WebGPU to time on: deno, dawn, chrome, firefox (default: the program's)",
  );
  return addOutputFlags(command, "print every warning, and not only the first of each kind")
    .addHelpText("after", EXAMPLES).action(inspect);
}
