import assert from "node:assert/strict";
import type { Results } from "../../../../bench/results/results.ts";
import { outcomeOf, ROOT, temporaryFolder } from "../../../support/cli.ts";

Deno.test("ONNX Runtime's results are verified and timed, or bypassed with the reason", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/onnx.json`;
  const timed = [
    "rms-norm/f32/27x37",
    "matmul/f32/1x160x13,transposeB=true,b=q4_0",
    "attention/f32/2x19x37x10",
    "matmul/f16/1x160x13,transposeB=true,b=q8_0",
  ].map((it) => `layers/${it}/onnx`);
  const bypassed = ["layers/sum/bf16/27x37/onnx", "layers/cumsum/f32/1x33554432/onnx"];
  const script = [
    "run",
    "-q",
    "-P",
    "-c",
    `${ROOT}deno.json`,
    `${ROOT}bench/peers/onnx_runtime.ts`,
  ];
  const { code, stderr } = await outcomeOf(new Deno.Command(Deno.execPath(), {
    args: [...script, ...timed, ...bypassed, "-o", path],
    stdout: "piped",
    stderr: "piped",
  }).spawn());
  assert.equal(code, 0, stderr);

  const { results }: Results = JSON.parse(await Deno.readTextFile(path));
  assert.deepEqual(
    results.map(({ id, status, medianNs }) => [id, status, medianNs! > 0]),
    [...timed.map((id) => [id, "pass", true]), ...bypassed.map((id) => [id, "bypassed", false])],
  );
  assert.match(results.at(-2)!.reason!, /bf16/);
});
