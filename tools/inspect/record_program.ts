import { basename, dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Recording } from "../../bench/inspect/recording.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { beforeExit, listening, onInterrupt } from "../interrupt.ts";
import { temporaryFolder } from "../temporary_folder.ts";
import { CANNOT_RECORD, decodeEntry } from "./entry_bytes.ts";
import { recorderScript } from "./recorder_script.ts";

/** A terminal gives Ctrl-C to the program too. One that is still running after this is told again. */
const FORWARD_MS = 500;

/** How long its last output is waited for. A process that outlives it may hold the pipe open. */
const DRAIN_MS = 1000;

/** What came of running a program or a page. */
export interface RecordedRun {
  recording: Recording;
  /** How it failed, if it did. */
  failure?: string;
  /** Whether the user cut it short. */
  isStopped?: boolean;
}

/** Deno's own flags that take their value as the next argument. */
const TAKES_VALUE =
  /^(-c|-L|--(config|import-map|cert|location|seed|ext|log-level|preload|import|require|conditions|filter|port|host))$/;

/** Lets a Deno program write its recording, and nothing else that it could not. */
function withPermission([program, ...args]: readonly string[], folder: string): string[] {
  if (!/^deno(\.exe)?$/.test(basename(program))) return args;
  const start = args.findIndex((it, at) => !it.startsWith("-") && !TAKES_VALUE.test(args[at - 1]));
  const isNamed = /^(run|test|bench|serve)$/.test(args[start]);
  if (!isNamed && !/\.[cm]?[jt]sx?$/.test(args[start])) return args;
  // What follows a script is its own, but tests take flags anywhere.
  const script = /^(test|bench)$/.test(args[start])
    ? -1
    : args.findIndex((it, at) =>
      at >= start + Number(isNamed) && !it.startsWith("-") && !TAKES_VALUE.test(args[at - 1])
    );
  const flags = script < 0 ? args : args.slice(0, script);
  // A flag would replace what a configuration's set grants, and would narrow a grant of everything.
  const isSettled = /^(-[A-Z]*([AP]|W(?!=))|--allow-all|--allow-write$|--permission-set)/;
  if (flags.some((it) => isSettled.test(it))) return args;
  // Deno would split the path there, and grant the parts.
  if (folder.includes(",")) {
    throw new InputError(
      `cannot let Deno write the recording in ${dirname(folder)}, as that path has a comma; ` +
        "set TMPDIR to a folder without one",
    );
  }
  return args.toSpliced(start + Number(isNamed), 0, `--allow-write=${folder}`);
}

function start(program: string, options: Deno.CommandOptions): Deno.ChildProcess {
  try {
    return new Deno.Command(program, options).spawn();
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound
      ? "it was not found. Give a command such as node app.mjs, or a URL with its http://"
      : (error as Error).message;
    throw new InputError(`cannot start ${program}: ${cause}`);
  }
}

/** Passes a program's output on to stderr, and notices a recorder's complaint in it. */
async function forward(output: ReadableStream<Uint8Array>, onComplaint: () => void): Promise<void> {
  let recent = "";
  for await (const bytes of output) {
    recent = recent.slice(-CANNOT_RECORD.length) + new TextDecoder().decode(bytes);
    if (recent.includes(CANNOT_RECORD)) onComplaint();
    for (let done = 0; done < bytes.length;) {
      try {
        done += Deno.stderr.writeSync(bytes.subarray(done));
      } catch (error) {
        // Node makes its stdout non-blocking, and after 2>&1 that is this stream too.
        if (!(error instanceof Deno.errors.WouldBlock)) break;
        await pause(10);
      }
    }
  }
}

/**
 * Runs a command with a recorder in every Node or Deno process that it starts. The recording lasts
 * until `owner` ends. With `quiet`, what it writes to stdout goes to stderr.
 */
export async function recordProgram(
  command: readonly string[],
  owner: DisposableStack,
  { filters, quiet }: { filters: readonly string[]; quiet: boolean },
): Promise<RecordedRun> {
  const { path: folder } = temporaryFolder(owner);
  const script = join(folder, "recorder.cjs");
  Deno.writeTextFileSync(script, await recorderScript({ folder, filters }));
  await listening();
  // Deno heeds this variable too.
  const NODE_OPTIONS = `${Deno.env.get("NODE_OPTIONS") ?? ""} --require ${JSON.stringify(script)}`;
  const isTerminal = Deno.stderr.isTerminal();
  // node:child_process would take Deno's arguments for Node's, and rewrite them.
  const child = start(command[0], {
    args: withPermission(command, folder),
    env: { NODE_OPTIONS },
    stdout: quiet ? "piped" : "inherit",
    // The program keeps a terminal, where Deno can ask the user for the permission.
    stderr: isTerminal ? "inherit" : "piped",
  });
  let isUnrecorded = false;
  const outputs = [...quiet ? [child.stdout] : [], ...isTerminal ? [] : [child.stderr]];
  const forwarded = Promise.allSettled(outputs.map((it) => forward(it, () => isUnrecorded = true)));
  let isStopped = false;
  using _listening = onInterrupt(() => {
    isStopped = true;
    const timer = setTimeout(() => child.kill("SIGINT"), FORWARD_MS);
    child.status.then(() => clearTimeout(timer));
  });
  using running = beforeExit(() => child.kill());
  const { code, signal } = await child.status;
  running[Symbol.dispose]();
  const recording: Recording = {
    keys: () =>
      Array.from(Deno.readDirSync(folder), ({ name }) => name)
        .filter((name) => name.endsWith(".entry")).map((name) => basename(name, ".entry")),
    get: (key) => decodeEntry(Deno.readFileSync(join(folder, `${key}.entry`))),
  };
  await Promise.race([forwarded, pause(DRAIN_MS)]);
  // The signal that ended the program may reach this process a moment later.
  await pause(100);
  if (isUnrecorded) {
    return { recording, isStopped, failure: "one of its processes could not be recorded" };
  }
  const failure = signal ? `it was ended by ${signal}` : `it ended with status ${code}`;
  return { recording, isStopped, failure: code === 0 || isStopped ? undefined : failure };
}
