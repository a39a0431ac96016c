import assert from "node:assert/strict";
import { DeviceLostError, OutOfMemoryError } from "../../kernels/mod.ts";
import { runJobs } from "../../tools/run_jobs.ts";

function runFailing(error: Error) {
  return runJobs(
    [{ id: "small" }, { id: "huge" }, { id: "last" }],
    ({ id }) => id === "huge" ? Promise.reject(error) : Promise.resolve({ id, status: "pass" }),
  );
}

Deno.test("a case that exhausts the GPU's memory is bypassed, and the rest still run", async () => {
  assert.deepEqual((await runFailing(new OutOfMemoryError("no room"))).results, [
    { id: "small", status: "pass" },
    { id: "huge", status: "bypassed", reason: "no room" },
    { id: "last", status: "pass" },
  ]);
});

Deno.test("any other failure of the GPU ends the run", async () => {
  await assert.rejects(runFailing(new DeviceLostError("gone")), { name: "DeviceLostError" });
});
