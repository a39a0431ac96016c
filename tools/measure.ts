/**
 * The one path of every command that measures: check the output's path, open each runtime's device,
 * work with a progress bar, then save, print and set the exit status.
 *
 * @module
 */

import type { Command } from "commander";
import type { Result, Results } from "../bench/results/results.ts";
import { InputError } from "../kernels/runtime/mod.ts";
import { EXIT, reportFailure } from "./exit_status.ts";
import { assertOutput, destinationOf, isStdout, replaceFile, tryReplaceNow } from "./files.ts";
import { listening, onInterrupt, setPendingOutput, stoppedStatus } from "./interrupt.ts";
import { addDeviceFlags } from "./open_gpu.ts";
import { csvOf } from "./output/csv.ts";
import {
  addOutputFlags,
  type OutputFlags,
  type OwnView,
  renderRun,
} from "./output/emit_results.ts";
import { jsonOf } from "./output/json.ts";
import { renderSideBySide } from "./output/side_by_side.ts";
import { print, printError } from "./output/terminal.ts";
import { type Attempt, Session, type Work } from "./session.ts";

/** The flags of a command that measures. */
export type MeasureFlags = Work["flags"] & OutputFlags;

/** Adds the flags that choose the device and the output. `verbose` says what `-v` adds. */
export function addMeasureFlags(command: Command, verbose?: string): Command {
  return addOutputFlags(addDeviceFlags(command), verbose);
}

/** What a command measures, and how it shows that. */
export type Measurement = Work & {
  flags: OutputFlags;
  /** The files that it reads, which `-o` must not replace. A tuning file need not be listed. */
  reads?: readonly string[];
  /** For one runtime. Several are shown side by side. */
  view?(run: Results): OwnView | undefined;
  /** Lines for stderr, after the results. */
  warnings?(run: Results): readonly string[];
  /** Whether a result gives status 1. By default, any that failed. */
  isWrong?(result: Result): boolean;
  /** Measures again at each item, on the same devices. Bad input then ends only its round. */
  rounds?: AsyncIterable<unknown>;
  /** Called after each round that no error or signal cut short. */
  afterRound?(): Promise<void>;
};

function runsOf(attempts: readonly Attempt[]): Results[] {
  return attempts.flatMap(({ run }) => run ?? []);
}

function isList({ flags }: Measurement): boolean {
  return (flags.on?.length ?? 1) > 1;
}

function fileOf(measurement: Measurement, runs: readonly Results[]): string {
  return jsonOf(isList(measurement) ? runs : runs[0]);
}

function render(measurement: Measurement, attempts: readonly Attempt[]): string {
  const { flags, view } = measurement;
  const runs = runsOf(attempts);
  if (flags.json || isStdout(flags.output)) return fileOf(measurement, runs).trimEnd();
  if (flags.csv) return csvOf(runs, flags, isList(measurement));
  if (isList(measurement)) return renderSideBySide(attempts, flags);
  return renderRun(runs[0], flags, view?.(runs[0]));
}

/**
 * Runs each runtime. The runs so far are saved before the next job starts, so that no signal, crash
 * or endless shader can lose them. A pipe can be written only once, so it waits for the end.
 */
async function attemptAll(
  measurement: Measurement,
  sessions: readonly Session[],
  signal: AbortSignal,
): Promise<Attempt[]> {
  const { json, output = json ? "-" : undefined } = measurement.flags;
  const file = output === undefined ? undefined : await destinationOf(output);
  const attempts: Attempt[] = [];
  const saveSoFar = (run: Results): void => {
    const runs = [...runsOf(attempts), run];
    // A command that only bypasses may yet be refused, which must not cost a good file.
    const hasRun = runs.some(({ results }) => results.some(({ status }) => status !== "bypassed"));
    if (!file || !hasRun) return;
    const text = fileOf(measurement, runs);
    if (file.temporary === undefined) setPendingOutput({ target: file.target, text });
    else tryReplaceNow(file, text);
  };
  for (const session of sessions) {
    if (signal.aborted) break;
    attempts.push(await session.attempt(saveSoFar));
    // The next runtime needs the card's memory. The last closes after printing, as that may block.
    if (!measurement.rounds && !signal.aborted && session !== sessions.at(-1)) {
      session[Symbol.dispose]();
    }
  }
  setPendingOutput();
  const runs = runsOf(attempts);
  // A runtime that the signal kept from starting is missing from the file, which must say so.
  if (signal.aborted && runs.length > 0 && runs.length < sessions.length) {
    runs.at(-1)!.interrupted = true;
  }
  return attempts;
}

async function save(measurement: Measurement, runs: readonly Results[]): Promise<void> {
  const { flags: { output, tuning }, reads = [] } = measurement;
  // A run that stopped before its first result must not cost a good file.
  const isEmpty = runs.every(({ interrupted, results }) => interrupted && results.length === 0);
  if (isEmpty || output === undefined || isStdout(output)) return;
  await assertOutput(output, [...reads, tuning]);
  await replaceFile(output, fileOf(measurement, runs));
}

/** Saves a round's results, prints them even if that fails, and sets the status. */
async function conclude(
  measurement: Measurement,
  attempts: readonly Attempt[],
  signal: AbortSignal,
): Promise<void> {
  const { isWrong = ({ status }) => status === "fail", warnings } = measurement;
  const runs = runsOf(attempts);
  const saveError = await save(measurement, runs).catch((error) => error);
  const isAnyWrong = runs.some(({ results }) => results.some(isWrong));
  Deno.exitCode = isAnyWrong ? EXIT.wrong : signal.aborted ? stoppedStatus() : EXIT.success;
  try {
    if (runs.length > 0) print(render(measurement, attempts));
    new Set(runs.flatMap((run) => warnings?.(run) ?? [])).forEach((line) => printError(line));
  } finally {
    const statuses = attempts.filter(({ error }) => error)
      .map(({ runtime, error }) => reportFailure(error, isList(measurement) ? runtime : undefined));
    if (saveError) statuses.push(reportFailure(saveError));
    if (statuses.length > 0) Deno.exitCode = Math.max(...statuses);
    else if (!signal.aborted) await measurement.afterRound?.();
  }
}

/** Runs a measuring command to its end. */
export async function measure(measurement: Measurement): Promise<void> {
  const { flags, reads = [], rounds = [undefined] } = measurement;
  if (isStdout(flags.output) && (flags.csv || flags.markdown)) {
    throw new InputError("-o - prints JSON, so it cannot go with --csv or --markdown");
  }
  if (flags.output !== undefined) await assertOutput(flags.output, [...reads, flags.tuning]);
  await listening();
  const stop = new AbortController();
  using owner = new DisposableStack();
  const sessions = (flags.on ?? ["deno" as const])
    .map((runtime) => owner.use(new Session(measurement, runtime, stop.signal)));
  const isFatal = ({ error }: Attempt): boolean => Boolean(error) && !(error instanceof InputError);
  for await (const _ of rounds) {
    using _listening = onInterrupt(() => stop.abort());
    const attempts = await attemptAll(measurement, sessions, stop.signal);
    await conclude(measurement, attempts, stop.signal);
    if (stop.signal.aborted || attempts.every(isFatal)) return;
  }
}
