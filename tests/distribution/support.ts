import assert from "node:assert/strict";
import { outcomeOf, ROOT } from "../support/cli.ts";

/** Runs a program that must succeed, and gives its output. */
export async function succeed(
  [program, ...args]: string[],
  cwd: string,
  env: Record<string, string> = {},
) {
  const { code, stdout, stderr } = await outcomeOf(
    new Deno.Command(program, { args, cwd, env, stdin: "null", stdout: "piped", stderr: "piped" })
      .spawn(),
  );
  assert.equal(code, 0, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** Runs one of the project's tasks. */
export function task(name: string) {
  return succeed(["deno", "task", name], ROOT);
}

/** One small case, for `bench`. */
export const SMALL_BENCH = ["bench", "sigmoid/f32", "--shape=64x64", "--kernel=tuned"];

/** Asserts that a results document has results, and that all of them pass. */
export function assertAllPass(json: string) {
  const { results } = JSON.parse(json) as { results: { id: string; status: string }[] };
  assert.deepEqual(new Set(results.map(({ status }) => status)), new Set(["pass"]));
  return results;
}
