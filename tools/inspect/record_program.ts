import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename, join } from "node:path";
import type { Recording } from "../../bench/inspect/recording.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { beforeExit, onInterrupt } from "../interrupt.ts";
import { decodeEntry } from "./entry_bytes.ts";
import { recorderScript } from "./recorder_script.ts";

/** A terminal gives Ctrl-C to the program too. One that is still running after this is told again. */
const FORWARD_MS = 500;

/** What came of running a program or a page. */
export interface RecordedRun {
  recording: Recording;
  /** How it failed, if it did. */
  failure?: string;
  /** Whether the user cut it short. */
  isStopped?: boolean;
}

/** Lets a Deno program that may write nothing write its recording, and nothing else. */
function withPermission([program, ...args]: readonly string[], folder: string): string[] {
  const isDeno = /^deno(\.exe)?$/.test(basename(program)) && /^(run|test|serve)$/.test(args[0]);
  const grants = args.some((it) => /^(-[A-Z]*[AWP]|--allow-(all|write)|--permission-set)/.test(it));
  return isDeno && !grants ? args.toSpliced(1, 0, `--allow-write=${folder}`) : args;
}

/**
 * Runs a command with a recorder in every Node or Deno process that it starts. The recording lies
 * in `folder`. With `quiet`, what it writes to stdout goes to stderr.
 */
export async function recordProgram(
  command: readonly string[],
  { folder, filters, quiet }: { folder: string; filters: readonly string[]; quiet: boolean },
): Promise<RecordedRun> {
  const script = join(folder, "recorder.cjs");
  Deno.writeTextFileSync(script, await recorderScript({ folder, filters }));
  // Deno heeds this variable too.
  const env = Deno.env.toObject();
  env.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(script)}`;
  const child = spawn(command[0], withPermission(command, folder), {
    env,
    stdio: ["inherit", quiet ? 2 : "inherit", "inherit"],
  });
  let isStopped = false;
  using owner = new DisposableStack();
  owner.use(onInterrupt(() => {
    isStopped = true;
    owner.adopt(setTimeout(() => child.kill("SIGINT"), FORWARD_MS), clearTimeout);
  }));
  owner.use(beforeExit(() => child.kill()));
  const [code, signal] = await once(child, "exit").catch(({ code }) => {
    throw new InputError(
      `cannot start ${command[0]}${code === "ENOENT" ? ": it was not found" : ""}`,
    );
  });
  const recording: Recording = {
    keys: () =>
      Array.from(Deno.readDirSync(folder), ({ name }) => name)
        .filter((name) => name.endsWith(".entry")).map((name) => basename(name, ".entry")),
    get: (key) => decodeEntry(Deno.readFileSync(join(folder, `${key}.entry`))),
  };
  // The signal that ended the program may reach this process a moment later.
  if (signal === "SIGINT") await new Promise((resolve) => setTimeout(resolve, 50));
  const failure = signal ? `it was ended by ${signal}` : `it ended with status ${code}`;
  return { recording, isStopped, failure: code === 0 || isStopped ? undefined : failure };
}
