import { existsSync } from "node:fs";
import { Command, Option } from "commander";
import { CASES } from "../../bench/families.ts";
import { kernelsOf } from "../../bench/harness/selection.ts";
import type { Job } from "../../bench/harness/job.ts";
import { formatLaunch } from "../../bench/results/ids.ts";
import { formatTime } from "../../bench/results/units.ts";
import { emptyRecord, parseRecord, type TuningRecord } from "../../bench/tune/record.ts";
import { chooseTargets, type Target } from "../../bench/tune/targets.ts";
import { pendingTargets, type RecordEdit, tuneJob } from "../../bench/tune/tune_jobs.ts";
import type { Gpu } from "../../kernels/runtime/mod.ts";
import { EXIT } from "../exit_status.ts";
import { destinationOf, isStdout, replaceFile } from "../files.ts";
import { repeatsOption, type RunnerFlags } from "../flags.ts";
import { onInterrupt, stoppedStatus } from "../interrupt.ts";
import { addDeviceFlags, type DeviceFlags, readTuningText } from "../open_gpu.ts";
import { print, printError } from "../output/terminal.ts";
import { toText } from "../output/text_table.ts";
import {
  addSelectionFlags,
  matchingKernels,
  type SelectionFlags,
  wantsDefaults,
} from "../select_kernels.ts";
import { Session } from "../session.ts";
import { withFileErrors } from "../system_errors.ts";

interface TuneFlags extends SelectionFlags, DeviceFlags, RunnerFlags {
  tuning: string;
  fresh?: boolean;
  json?: boolean;
}

const EXAMPLES = `
The file is saved after every candidate. Run the same command again to resume.

Examples:
  kgauge tune                           the kernels of a plain bench
  kgauge tune gelu/f16 --shape 512x768  one kernel, at the size that you use
  kgauge bench --tuning kgauge-tuning.json`;

/** Opens and locks the file that is at `path` now: the last holder may have replaced it. */
async function lock(path: string): Promise<Deno.FsFile> {
  while (true) {
    const file = await Deno.open(path, { read: true, write: true, create: true });
    await file.lock(true);
    if ((await file.stat()).ino === (await Deno.stat(path)).ino) return file;
    file.close();
  }
}

function textOf(record: TuningRecord): string {
  return `${JSON.stringify(record, undefined, 2)}\n`;
}

/** Applies a change to the file as it is now, so that another `tune` loses nothing. */
function updateRecord(path: string, gpu: Gpu, change: RecordEdit): Promise<TuningRecord> {
  return withFileErrors(`write ${path}`, async () => {
    using file = await lock(path);
    // Through the handle, since on Windows the lock keeps every other reader out.
    const bytes = new Uint8Array((await file.stat()).size);
    for (let done = 0; done < bytes.length;) {
      done += await file.read(bytes.subarray(done)) ?? Infinity;
    }
    const record = parseRecord(new TextDecoder().decode(bytes), path, gpu);
    change(record);
    await replaceFile(path, textOf(record));
    return record;
  });
}

function winnersTable({ kernels }: TuningRecord, targets: readonly Target[]): string {
  const rows = targets.filter(({ id }) => kernels[id]).map(({ id }) => {
    const { launch, defaultNs, tunedNs, candidates } = kernels[id];
    const times = defaultNs && tunedNs
      ? [formatTime(defaultNs), formatTime(tunedNs), `${(defaultNs / tunedNs).toFixed(2)}×`]
      : ["", "", ""];
    return [id, String(candidates ?? ""), ...times, formatLaunch(launch) || "built-in"];
  });
  const numbers = ["tried", "built-in", "best", "speed"].map((title) => ({ title, numeric: true }));
  return toText({ columns: [{ title: "kernel" }, ...numbers, { title: "launch" }], rows });
}

function announceResuming(path: string, record: TuningRecord, targets: readonly Target[]): void {
  const pending = pendingTargets(record, targets);
  const tried = pending.flatMap(({ kernel }) => Object.keys(record.unfinished[kernel.id] ?? {}));
  if (pending.length === targets.length && tried.length === 0) return;
  printError(
    `Resuming from ${path}: ${targets.length - pending.length} of ${targets.length} kernels ` +
      `and ${tried.length} further candidates are done. --fresh searches them again.`,
  );
}

async function tune(filters: string[], flags: TuneFlags): Promise<void> {
  const { tuning: path, ...others } = flags;
  const matching = matchingKernels(filters, flags);
  // A pipe cannot be read back, so it gets the record once, at the end.
  const isFile = (await destinationOf(path)).temporary !== undefined;
  const stop = new AbortController();
  using _listening = onInterrupt(() => stop.abort());
  let record: TuningRecord | undefined;
  let targets: Target[] = [];
  let saving: Promise<unknown> = Promise.resolve();

  async function jobs(gpu: Gpu): Promise<Job[]> {
    const save = async (change: RecordEdit): Promise<void> => {
      stop.signal.throwIfAborted();
      if (isFile) await (saving = updateRecord(path, gpu, change).then((saved) => record = saved));
      else change(record!);
    };
    record = isFile && existsSync(path)
      ? parseRecord(await readTuningText(path), path, gpu)
      : emptyRecord(gpu);
    targets = chooseTargets(gpu, matching, kernelsOf(CASES), wantsDefaults(filters, flags));
    if (flags.fresh) {
      await save(({ unfinished }) => targets.forEach(({ kernel }) => unfinished[kernel.id] = {}));
    }
    announceResuming(path, record, targets);
    return pendingTargets(record, targets).map((target) => tuneJob(target, record!, save));
  }

  const work = { command: "tune", flags: others, jobs };
  using session = new Session(work, flags.on?.[0] ?? "deno", stop.signal);
  const { run, error } = await session.attempt();
  await saving;
  const faults = run?.results.filter(({ status }) => status === "fail") ?? [];
  for (const { id, reason } of faults) printError(`wrong, and left out: ${id}: ${reason}`);
  if (!isFile && record) await replaceFile(path, textOf(record));
  if (error) throw error;

  if (faults.length > 0) Deno.exitCode = EXIT.wrong;
  else if (stop.signal.aborted) Deno.exitCode = stoppedStatus();
  if (!record || isStdout(path)) return;
  print(flags.json ? JSON.stringify(record) : winnersTable(record, targets));
  if (!isFile) return;
  printError(
    stop.signal.aborted
      ? "Interrupted. The same command, without --fresh, resumes the search."
      : `Saved in ${path}. Pass it to bench or run as --tuning.`,
  );
}

/** `kgauge tune`. */
export function createCommand(): Command {
  const command = new Command("tune").description("find and save this device's best launch shapes");
  const file = new Option("-o, --tuning <file>", "the tuning file to write, or to add to")
    .default("kgauge-tuning.json");
  return addDeviceFlags(addSelectionFlags(command), file)
    .option("--fresh", "search again where the file already has an answer")
    .addOption(repeatsOption())
    .option("--json", "print the tuning file")
    .addHelpText("after", EXAMPLES)
    .action(tune);
}
