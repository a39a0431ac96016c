import assert from "node:assert/strict";
import { temporaryFolder } from "../../support/cli.ts";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, RELU, saveTensors, tried } from "./support.ts";

gpuTest("a case's tensor that cannot be used is refused with its cause, if needed", async (gpu) => {
  using folder = temporaryFolder();
  const path = `${folder.path}/case.safetensors`;
  type Entry = Parameters<typeof saveTensors>[1][string];
  const sound: Entry = ["F32", [2], Float32Array.of(1, 2)];
  const unusable: Entry = ["I16", [2], Int16Array.of(1, 2)];
  const attempt = async (tensors: Record<string, Entry>) => {
    await saveTensors(path, { "x": sound, "want.y": sound, ...tensors });
    return await tried(gpu, elementwise(RELU), `--case ${path}`);
  };
  for (const name of ["x", "want.y"]) {
    await assert.rejects(attempt({ [name]: unusable }), { name: "InputError", message: /I16/ });
  }
  assert.equal((await attempt({ want__z: sound, spare: unusable }))[0].status, "pass");
});
