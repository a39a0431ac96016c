import type { Results } from "../../bench/results/results.ts";
import { outcomeOf, ROOT } from "../support/cli.ts";

/** Starts `kgauge` with the permissions that the manual lists for the runtimes, and no others. */
export function start(args: string[], env: Record<string, string> = {}, prelude?: string) {
  const permissions = ["-P", "--allow-ffi", "--allow-run", "--allow-net=127.0.0.1"];
  if (prelude) permissions.push("--preload", `data:text/javascript,${encodeURIComponent(prelude)}`);
  return new Deno.Command(Deno.execPath(), {
    args: ["run", "-q", ...permissions, "-c", `${ROOT}deno.json`, `${ROOT}tools/cli.ts`, ...args],
    env,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

/** Runs `kgauge` to its end. */
export function kgauge(args: string[], env: Record<string, string> = {}) {
  return outcomeOf(start(args, env));
}

/** The document of a command that must succeed. */
export async function runOf(...args: string[]): Promise<Results> {
  const { code, stdout, stderr } = await kgauge([...args, "--json"]);
  if (code !== 0) throw new Error(`status ${code}\n${stderr}${stdout.match(/.*"fail".*/g) ?? ""}`);
  return JSON.parse(stdout);
}
