import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  /** Code to run first, with `CASES` in scope, which it may alter. */
  prelude?: string;
  /** A shell script that starts the command, which is its `"$@"`. */
  script?: string;
}

/** Starts `kgauge` as a user would. */
export function spawnKgauge(args: string[], options: RunOptions = {}) {
  const { cwd, env, stdin, prelude, script } = options;
  const families = new URL("../../bench/families.ts", import.meta.url);
  const module = encodeURIComponent(`import { CASES } from "${families}";\n${prelude}`);
  const preload = prelude ? ["--preload", `data:text/javascript,${module}`] : [];
  const shell = script ? ["sh", "-c", script, "sh"] : [];
  const [program, ...start] = [...shell, Deno.execPath(), "run", "-q", "-P", ...preload];
  return new Deno.Command(program, {
    args: [...start, "-c", `${ROOT}deno.json`, `${ROOT}tools/cli.ts`, ...args],
    cwd,
    env,
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

/** Waits for a process, and gives its status and output. */
export async function outcomeOf(child: Deno.ChildProcess) {
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Runs `kgauge` to its end. */
export async function kgauge(args: string[], options: RunOptions = {}) {
  const child = spawnKgauge(args, options);
  if (options.stdin !== undefined) await new Blob([options.stdin]).stream().pipeTo(child.stdin);
  return await outcomeOf(child);
}

/** A temporary folder that `using` removes. */
export function temporaryFolder() {
  const path = Deno.makeTempDirSync({ prefix: "kgauge-test-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
