/** Verifies and times one case in each of its jax-js forms. */

import { jit, type numpy as np, tree } from "@jax-js/jax";
import { sameList } from "../../kernels/runtime/tensor/layout.ts";
import type { Gpu } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";
import type { InputMaker } from "../cases/host_inputs.ts";
import { expectationOf } from "../harness/verify/expectation.ts";
import { download, placementOf } from "./jax_js_arrays.ts";
import { type Form, formsOf } from "./jax_js_forms.ts";
import { timeKernels } from "./jax_js_timer.ts";
import { fastestOf, judgeOutputs, type PeerResult, rotationOf, SEED } from "./peer.ts";
import type { PeerTimer } from "./peer_timer.ts";

/** What the cases of one run share. */
export interface Bench {
  /** jax-js's device. */
  gpu: Gpu;
  timer: PeerTimer;
  inputs: InputMaker;
}

/** The fastest form that is right. */
export async function evaluateCase(
  { gpu, timer, inputs }: Bench,
  declared: Case,
  forms: Record<string, Form> = formsOf(declared),
): Promise<PeerResult> {
  const placements = Object.values(declared.inputs).map(placementOf);
  if (declared.dtype === "f16") gpu.require("f16 in jax-js", "f16");
  const expectation = await expectationOf(declared, inputs.buffersOf(declared), SEED);
  const stored = Object.values(expectation.buffers);
  const { sets: length, work } = rotationOf(gpu, declared);
  const sets = Array.from({ length }, () => placements.map(({ upload }, at) => upload(stored[at])));

  const best = await fastestOf(forms, async (form) => {
    const compiled = jit((set: np.Array[]) => form(...set.map((x, i) => placements[i].view(x))));
    const launch = (set: np.Array[]): np.Array[] => compiled(tree.ref(set));
    try {
      const outputs = launch(sets[0]);
      const misshapen = Object.entries(declared.outputs)
        .find(([, { shape }], position) => !sameList(outputs[position].shape, shape));
      if (misshapen) throw new Error(`${misshapen[0]} has the wrong shape`);
      const got = await Array.fromAsync(outputs, download);
      const verified = judgeOutputs(declared, got, expectation);
      if (verified.status !== "pass") return verified;
      return { ...verified, ...await timeKernels(timer, () => sets.map(launch)), ...work };
    } finally {
      compiled.dispose();
    }
  });
  tree.dispose(sets);
  return best;
}
