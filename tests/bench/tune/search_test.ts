import assert from "node:assert/strict";
import type { Case } from "../../../bench/cases/case.ts";
import type { Result } from "../../../bench/results/results.ts";
import type { Launch } from "../../../kernels/runtime/mod.ts";
import type { LaunchResult } from "../../../bench/tune/record.ts";
import { beats } from "../../../bench/results/ranking.ts";
import { search } from "../../../bench/tune/search.ts";
import { formatLaunch } from "../../../bench/results/ids.ts";
import { tuneTarget } from "../../../bench/tune/tune_jobs.ts";

const kernel = (id: string) => ({ id, declared: { name: id } as Case, variant: "tuned" });
const TARGET = {
  id: "key",
  tunable: { key: "key", launch: { size: 1 }, space: { size: [1, 2, 3, 4] } },
  kernel: kernel("large"),
  smallKernels: () => [kernel("ragged")],
};

/** Tunes a pretend kernel: `time` gives a launch's time on its nth run, NaN if wrong, or 0 if refused. */
async function tuned(
  time: (size: number, run: number) => number,
  { tried = {} as Record<string, LaunchResult>, wrongWhenRagged = 0 } = {},
) {
  const timed: number[] = [];
  const outcome = (passes: boolean, medianNs?: number): Result =>
    passes ? { id: "", status: "pass", medianNs, noise: 0.02 } : { id: "", status: "fail" };
  const winner = await tuneTarget(
    {
      race: ([{ launch }]) =>
        Promise.try(() => {
          const median = time(launch!.size, timed.filter((it) => it === launch!.size).length);
          timed.push(launch!.size);
          if (median === 0) return [{ id: "", status: "bypassed", reason: "too large" } as const];
          return [outcome(!Number.isNaN(median), median)];
        }),
      check: (_case, _variant, launch) =>
        Promise.resolve(outcome(launch!.size !== wrongWhenRagged)),
    },
    TARGET,
    tried,
    () => Promise.resolve(),
  );
  return { launch: winner?.launch, timed, tried };
}

Deno.test("a win must be larger than the noise", () => {
  assert(beats({ medianNs: 90, noise: 0.02 }, { medianNs: 100, noise: 0.02 }));
  assert(!beats({ medianNs: 90, noise: 0.2 }, { medianNs: 100, noise: 0.02 }));
  assert(!beats({ medianNs: 99.5, noise: 0 }, { medianNs: 100, noise: 0 }));
});

Deno.test("a large space is searched in few steps, each once, and its optimum found", async () => {
  const values = [1, 2, 3, 4, 5];
  const best: Launch = { a: 2, b: 5, c: 1, d: 4, e: 3 };
  const tried: string[] = [];
  const [found] = await search(
    { a: 1, b: 1, c: 1, d: 1, e: 1 },
    { a: values, b: values, c: values, d: values, e: values },
    (launch) => {
      tried.push(formatLaunch(launch));
      const distance = Object.keys(best).reduce((sum, it) => sum + (launch[it] - best[it]) ** 2, 0);
      return Promise.resolve({ medianNs: 10 + distance, noise: 0 });
    },
  );
  assert.deepEqual(found, best);
  assert.equal(new Set(tried).size, tried.length);
  assert(tried.length <= 1 + 3 * 5 * 4);
});

Deno.test("a budget ends the search, but not before every parameter was tried", async () => {
  const values = [1, 2, 3, 4, 5];
  let timed = 0;
  const space = { a: values, b: values, c: values };
  const faster = () => Promise.resolve({ medianNs: 1 / ++timed, noise: 0 });
  const [found] = await search({ a: 1, b: 1, c: 1 }, space, faster, 2);
  assert.deepEqual([found, timed], [{ a: 5, b: 5, c: 5 }, 13]);
});

Deno.test("refused and wrong candidates are left out", async () => {
  const { launch, tried } = await tuned((size) => [100, 80, NaN, 0][size - 1]);
  assert.deepEqual(launch, { size: 2 });
  assert("wrong" in tried["size=3"]);
  assert.deepEqual(tried["size=4"], { refused: "too large" });
});

Deno.test("the built-in launch stays unless a candidate wins twice", async () => {
  assert.deepEqual((await tuned((size) => 100 - size / 2)).launch, {});
  assert.deepEqual((await tuned((size, run) => size === 3 && run === 0 ? 50 : 100)).launch, {});
  const unlucky = await tuned((size, run) => size === 1 ? [100, 900][run] : [90, 200][run]);
  assert.deepEqual(unlucky.launch, {});
});

Deno.test("the fastest candidate loses if it is wrong on another shape", async () => {
  const { launch, tried } = await tuned((size) => 100 / size, { wrongWhenRagged: 4 });
  assert.deepEqual(launch, { size: 3 });
  assert("wrong" in tried["size=4"]);
});

Deno.test("a resumed search measures only what is missing", async () => {
  const known = { medianNs: 100, noise: 0 };
  const { timed } = await tuned(() => 100, { tried: { "size=1": known, "size=2": known } });
  assert.deepEqual(timed, [3, 4]);
});

Deno.test("there is no winner if the built-in launch is wrong", async () => {
  assert.equal((await tuned((size) => size === 1 ? NaN : 1)).launch, undefined);
});
