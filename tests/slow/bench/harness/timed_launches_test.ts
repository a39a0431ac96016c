import assert from "node:assert/strict";
import { type HostTensors, Runner } from "../../../../bench/harness/mod.ts";
import { gpuTest } from "../../../support/gpu.ts";
import { doubling, RANDOM_INPUTS, RIGHT } from "../../../bench/support.ts";

const SERIAL = { serial: true };
const QUICK = { repeats: 2, endToEnd: false, sanitize: "off" } as const;

const CHEATS = {
  "wrong from the sixth launch":
    "y[i] = select(-1.0, 2.0 * x[i], kept[i][0] < 5.0); kept[i][0] += 1.0;",
  "idle from the ninth launch": `if kept[i][0] < 8.0 { ${RIGHT} } kept[i][0] += 1.0;`,
  "keeps its first answer":
    "if kept[i][0] == 0.0 { kept[i][1] = 2.0 * x[i]; } kept[i][0] = 1.0; y[i] = kept[i][1];",
};

for (const options of [{ thorough: true }, { thorough: true, warm: true }, {}, { warm: true }]) {
  gpuTest(
    `kernels that are right only at first get no time, ${JSON.stringify(options)}`,
    async (gpu) => {
      using runner = new Runner(gpu, { ...QUICK, ...options });
      const declared = doubling({
        ...CHEATS,
        honest: `kept[i][0] = x[i]; y[i] = 2.0 * kept[i][0];`,
      }, RANDOM_INPUTS);
      const variants = Object.keys(declared.variants);
      const results = await runner.race(variants.map((variant) => ({ declared, variant })));
      assert.deepEqual(results.map(({ status }) => status), ["fail", "fail", "fail", "pass"]);
      assert.deepEqual(results.map(({ medianNs }) => medianNs !== undefined), [
        false,
        false,
        false,
        true,
      ]);
      assert.match(results[0].reason!, /^a timed launch .*was wrong.*got -1/);
      assert.match(results[1].reason!, /^a timed launch .*was wrong/);
      assert.match(results[2].reason!, /(new|other) inputs/);
    },
    SERIAL,
  );
}

gpuTest("a kept answer is caught even where the inputs ignore the seed", async (gpu) => {
  using runner = new Runner(gpu, { ...QUICK, thorough: true });
  const declared = doubling(CHEATS);
  assert.match((await runner.check(declared, "keeps its first answer")).reason!, /other inputs/);
  assert.match((await runner.bench(declared, "wrong from the sixth launch")).reason!, /got -1/);
}, SERIAL);

/** Each is always right, and does its slow work only when it cannot find its answer. */
const SLOW = `var bits = i;
  for (var step = 0u; step < 50000u; step++) { bits = (bits ^ (bits >> 7u)) * 747796405u + step; }
  let answer = 2.0 * x[i] + f32(bits == 1u && x[i] > 1e9);`;
const LAZY = {
  output: `if y[i] == 2.0 * x[i] { return; } ${SLOW} y[i] = answer;`,
  scratch: `if kept[i][1] != 2.0 * x[i] { ${SLOW} kept[i][1] = answer; } y[i] = kept[i][1];`,
};

gpuTest("on inputs that follow the seed, no timed launch finds its answer", async (gpu) => {
  // Verifying repeats the same inputs a few times. Any more finds than that make these wrong.
  const counting = (found: string) =>
    `kept[i][0] += f32(${found}); kept[i][1] = x[i]; y[i] = 2.0 * x[i] + f32(kept[i][0] > 8.0);`;
  const bodies = {
    output: counting("y[i] == 2.0 * x[i]"),
    scratch: counting("kept[i][1] == x[i]"),
  };
  using runner = new Runner(gpu, { ...QUICK, repeats: 12, thorough: true, warm: true });
  for (const variant of Object.keys(bodies)) {
    const { status, reason } = await runner.bench(doubling(bodies, RANDOM_INPUTS), variant);
    assert.equal(status, "pass", reason);
    assert.equal((await runner.bench(doubling(bodies), variant)).status, "fail");
  }
}, SERIAL);

gpuTest("on fixed inputs, a kernel that gains from its old answer loses it", async (gpu) => {
  using runner = new Runner(gpu, { ...QUICK, thorough: true, warm: true });
  for (const variant of Object.keys(LAZY)) {
    assert.equal((await runner.bench(doubling(LAZY), variant)).launchesPerSample, 1);
  }
}, SERIAL);

gpuTest(
  "launches may differ within the tolerance, unless a thorough run forbids it",
  async (gpu) => {
    const wobbles = "y[i] = 2.0 * x[i] + 1e-4 * f32(kept[i][0] > 9.0); kept[i][0] += 1.0;";
    const outputs = { y: { dtype: "f32", shape: [10, 10], tolerance: { atol: 1e-3 } } } as const;
    const statusOf = async (thorough: boolean, varies: boolean) => {
      using runner = new Runner(gpu, { ...QUICK, repeats: 12, thorough, warm: true });
      const declared = doubling({ wobbles }, { ...RANDOM_INPUTS, outputs, varies });
      const { status, reason } = await runner.bench(declared, "wobbles");
      return reason?.match(/varies between runs/)?.[0] ?? status;
    };
    assert.equal(await statusOf(false, false), "pass");
    assert.equal(await statusOf(true, true), "pass");
    assert.equal(await statusOf(true, false), "varies between runs");
  },
  SERIAL,
);

gpuTest("a kernel that spoils its input while it is timed fails alone in a race", async (gpu) => {
  let references = 0;
  const spoils = `kept[i][0] += 1.0; if kept[i][0] > 9.0 { x[i] = 3.0; } ${RIGHT}`;
  const plain = doubling(
    { harmless: `x[i] = x[i]; ${RIGHT}`, spoils, reads: RIGHT },
    RANDOM_INPUTS,
  );
  const reference = (inputs: HostTensors) => (references++, plain.reference!(inputs));
  const declared = { ...plain, reference };
  const entries = Object.keys(plain.variants).map((variant) => ({ declared, variant }));
  const before = gpu.memory;
  {
    using runner = new Runner(gpu, { ...QUICK, repeats: 8, thorough: true, warm: true });
    await runner.race([entries[0], entries[2]]);
    assert.equal(references, 1);
    const results = await runner.race(entries);
    assert.deepEqual(results.map(({ status }) => status), ["pass", "fail", "pass"]);
  }
  await gpu.finish();
  assert.deepEqual(gpu.memory, before);
}, SERIAL);

gpuTest("a kernel that writes over its input cannot help or harm the next", async (gpu) => {
  using runner = new Runner(gpu);
  const declared = doubling({
    scribbles: `${RIGHT} x[i] = y[i];`,
    copies: "y[i] = x[i];",
    right: RIGHT,
  });
  const statuses = [];
  for (const variant of ["scribbles", "copies", "scribbles", "right"]) {
    statuses.push((await runner.check(declared, variant)).status);
  }
  assert.deepEqual(statuses, ["pass", "fail", "pass", "pass"]);
});
