import assert from "node:assert/strict";
import type { CheckInfo } from "../../bench/probes/selftest/mod.ts";
import type { SelfTest } from "../../bench/probes/selftest/self_test.ts";
import { checkLayoutOf } from "../../kernels/probes/checks/records.ts";
import { leafOf } from "../../wgsl/read/values/types.ts";

/** Changes the last scalar of one lane's results. */
function breakOneLane(code: string) {
  const { name, type } = checkLayoutOf(code).results.members.at(-1)!;
  const place = `results[id.x].${name}${type.kind === "scalar" ? "" : `[${type.width - 1}]`}`;
  const wrong = `${place} * ${leafOf(type)}(3) + ${leafOf(type)}(5)`;
  return code.replace(/results\[id\.x\] = [^;]*;/, `$& if id.x == 37u { ${place} = ${wrong}; }`);
}

/** A wrong lane must fail the check with an example, and be put down to no known fault. */
export async function assertCatchesOneLane(test: SelfTest, check: CheckInfo) {
  const { status, reason, findings } = await test.run(check, breakOneLane);
  assert.deepEqual([status, findings], ["fail", undefined], check.id);
  assert.match(reason!, /with \w+ = .* in lane \d+ of iteration \d, got .*, wanted /, check.id);
}
