import assert from "node:assert/strict";
import { costOf } from "../../../../bench/results/traffic.ts";
import { sanitize } from "../../../../wgsl/mod.ts";
import { reflect } from "../../../../wgsl/read/reflect.ts";
import { run } from "../../support.ts";
import hardware from "../../../fixtures/twin_counts.json" with { type: "json" };

const code = Deno.readTextFileSync(
  new URL("../../../../bench/peers/twins/twins.wgsl", import.meta.url),
);
const WORDS = 2 ** 16;
const input = Uint32Array.from({ length: WORDS }, (_, i) => Math.imul(i * i, 0x9e3779b1) >>> 18);

Deno.test("the counts equal Nsight Compute's for each kernel's CUDA twin", () => {
  assert.equal(Object.keys(hardware.kernels).length, code.match(/@compute/g)!.length);
  for (const [entryPoint, { grid: [x, y, z], ...wanted }] of Object.entries(hardware.kernels)) {
    const bound = reflect(code).entryPoint(entryPoint).variables
      .filter(({ space }) => space === "storage")
      .map(({ name, binding }) => [name, binding === 0 ? input : new Uint32Array(WORDS)]);
    const shader = { label: entryPoint, code, entryPoint };
    const { accesses } = sanitize(
      { dispatches: [{ shader, grid: [x, y, z], bindings: Object.fromEntries(bound) }] },
      { explain: true },
    );
    const [storage, workgroup] = [costOf(accesses!, "storage"), costOf(accesses!, "workgroup")];
    assert.deepEqual(
      [storage.transactions, workgroup.transactions, workgroup.ideal],
      [wanted.sectors, wanted.wavefronts, wanted.idealWavefronts],
      entryPoint,
    );
    // Where lanes read one address, Nsight Compute's ideal counts its bytes once for each of them.
    if (entryPoint !== "product_naive") {
      assert.equal(storage.ideal, wanted.idealSectors, entryPoint);
    }
  }
});

Deno.test("wide accesses take the passes that Nsight Compute counted on an H100", () => {
  // A condition and an index, then the passes of an 8-byte load and store, and of 16-byte ones.
  const patterns = [
    ["true", "0", 1, 2, 2, 4],
    ["true", "l / 2", 1, 2, 2, 4],
    ["true", "l / 4 * 2 + l % 2", 1, 2, 2, 4],
    ["true", "l % 4", 2, 2, 4, 4],
    ["true", "l % 2 * 32", 4, 4, 8, 8],
    ["true", "select(l, l / 2, l < 16)", 2, 2, 3, 4],
    ["l < 8", "l", 1, 1, 1, 1],
    ["l % 2 == 0", "0", 1, 2, 1, 4],
    ["l % 2 == 0", "l", 2, 2, 4, 4],
    ["l % 4 < 3", "l * 8", 16, 16, 24, 24],
  ] as const;
  for (const [condition, index, ...wanted] of patterns) {
    const got = ["vec2u", "vec4u"].flatMap((type) =>
      run(`if ${condition} { t[${index}] += 1; }`, {
        before: `var<workgroup> t: array<${type}, 256>;`,
        size: 32,
        explain: true,
      }).accesses!.map(({ transactions }) => transactions)
    );
    assert.deepEqual(got, wanted, `${condition}: ${index}`);
  }
});
