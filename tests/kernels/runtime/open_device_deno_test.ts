import assert from "node:assert/strict";
import { Gpu } from "../../../kernels/mod.ts";

Deno.test("an adapter that is missing at first, as Chrome's is, is asked for again", async () => {
  let requests = 0;
  const requestAdapter: GPU["requestAdapter"] = (options) =>
    requests++ < 2 ? Promise.resolve(null) : navigator.gpu.requestAdapter(options);
  using gpu = await Gpu.open({ webgpu: { requestAdapter } as GPU });
  assert.deepEqual([...await gpu.tensor(new Int32Array([7])).read()], [7]);
});
