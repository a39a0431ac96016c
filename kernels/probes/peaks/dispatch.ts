import type { Gpu, Plan } from "../../runtime/mod.ts";
import { planProbe, words } from "./probe_plan.ts";
import code from "./wgsl/dispatch.wgsl" with { type: "text" };

/**
 * Plans the probe of a dispatch's own cost: one invocation that stores 1 in the i32 `y[1]`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu } from "@kgauge/kgauge";
 * import { planDispatchProbe } from "@kgauge/kgauge/probes";
 *
 * using gpu = await Gpu.open();
 * using plan = planDispatchProbe(gpu);
 * using y = gpu.zeros([1], "i32");
 * plan.run({ y });
 * assert.deepEqual([...await y.read()], [1]);
 * ```
 */
export function planDispatchProbe(gpu: Gpu): Plan {
  const shader = { label: "dispatch", code };
  const dispatches = [{ shader, grid: [1, 1, 1] as const, bindings: {} }];
  return planProbe(gpu, { label: shader.label, y: words([1]), dispatches });
}
