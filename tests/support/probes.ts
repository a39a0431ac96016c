import assert from "node:assert/strict";
import type { CheckInfo, SelfTestSettings } from "../../bench/probes/selftest/mod.ts";
import { runCheck } from "../../bench/probes/selftest/run_check.ts";
import { checkLayoutOf } from "../../kernels/probes/checks/records.ts";
import type { Gpu } from "../../kernels/runtime/mod.ts";
import { leafOf } from "../../wgsl/read/values/types.ts";

/** Runs checks on a device whose compiler may be made to miscompile them, by `edit`. */
export function miscompiling(gpu: Gpu, settings: SelfTestSettings) {
  const { pipelines } = gpu.context;
  const compile = pipelines.get.bind(pipelines);
  return {
    run(check: CheckInfo, edit = (code: string) => code) {
      pipelines.get = (shader, handles) => compile({ ...shader, code: edit(shader.code) }, handles);
      return runCheck(gpu, check, settings);
    },
    [Symbol.dispose]: () => gpu.dispose(),
  };
}

/** Changes the last scalar of one lane's results. */
function breakOneLane(code: string) {
  const { name, type } = checkLayoutOf(code).results.members.at(-1)!;
  const place = `results[id.x].${name}${type.kind === "scalar" ? "" : `[${type.width - 1}]`}`;
  const wrong = `${place} * ${leafOf(type)}(3) + ${leafOf(type)}(5)`;
  return code.replace(/results\[id\.x\] = [^;]*;/, `$& if id.x == 37u { ${place} = ${wrong}; }`);
}

/** A wrong lane must fail the check with an example, and be put down to no known fault. */
export async function assertCatchesOneLane(
  test: ReturnType<typeof miscompiling>,
  check: CheckInfo,
) {
  const { status, reason, findings } = await test.run(check, breakOneLane);
  assert.deepEqual([status, findings], ["fail", undefined], check.id);
  assert.match(reason!, /with \w+ = .* in lane \d+ of iteration \d, got .*, wanted /, check.id);
}
