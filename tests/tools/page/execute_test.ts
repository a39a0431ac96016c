import assert from "node:assert/strict";
import { type AskWorker, execute } from "../../../tools/page/app/execute.ts";
import { runOf, timedResult } from "../../fixtures/results/runs.ts";

const IDS = ["a", "b", "c"];

type Event = "hide" | "stop" | "lose" | "swap";

/** Runs three jobs on stand-in workers. Each time that "b" begins, the next event befalls it. */
async function runThrough(...events: Event[]) {
  const tab = Object.assign(new EventTarget(), { hidden: false });
  const setHidden = (hidden: boolean) => {
    tab.hidden = hidden;
    tab.dispatchEvent(new Event("visibilitychange"));
  };
  const stop = new AbortController();
  let [workers, name] = [0, "A"];
  const ask: AskWorker = async (request, signal, onProgress) => {
    assert.ok(request.kind === "run" && !tab.hidden);
    const roofs = { copyBytesPerSecond: ++workers };
    const header = runOf([], { roofs, device: { name, software: false } });
    const tell = (done: number, results = header.results) =>
      onProgress!({
        kind: "progress",
        run: { ...header, results },
        done,
        total: 3,
        next: IDS[done],
      });
    tell(request.from);
    for (let at = request.from; at < IDS.length; at++) {
      const event = IDS[at] === "b" ? events.shift() : undefined;
      if (event === "stop") stop.abort();
      if (event === "swap") name = "B";
      if (event === "hide") {
        setHidden(true);
        setTimeout(() => setHidden(false));
      }
      await Promise.resolve();
      if (signal!.aborted) return undefined;
      if (event) return { kind: "failed", failure: { name: "DeviceLostError", message: "lost" } };
      tell(at + 1, [timedResult(IDS[at], workers)]);
    }
    return { kind: "finished" };
  };
  const host = { ask, tab, signal: stop.signal, onProgress() {} };
  const { run, failure } = await execute({ kind: "bench" }, host);
  assert.equal(run!.roofs!.copyBytesPerSecond, 1);
  // A result's time is the number of the worker that gave it.
  const results = run!.results.map(({ id, medianNs, status }) => `${id} ${medianNs ?? status}`);
  return [results.join(", "), run!.interrupted, failure?.message];
}

Deno.test("a job that a hidden tab or a lost device disturbs is begun again", async () => {
  assert.deepEqual(await runThrough(), ["a 1, b 1, c 1", undefined, undefined]);
  assert.deepEqual(await runThrough("hide"), ["a 1, b 2, c 2", undefined, undefined]);
  assert.deepEqual(await runThrough("lose", "hide"), ["a 1, b 3, c 3", undefined, undefined]);
});

Deno.test("a job that loses the device twice fails, and the rest run", async () => {
  assert.deepEqual(await runThrough("lose", "lose"), ["a 1, b fail, c 3", undefined, undefined]);
});

Deno.test("Stop keeps what had finished", async () => {
  assert.deepEqual(await runThrough("stop"), ["a 1", true, undefined]);
});

Deno.test("a run never mixes two devices", async () => {
  assert.deepEqual(await runThrough("swap"), [
    "a 1",
    true,
    "the browser changed to another device, B",
  ]);
});
