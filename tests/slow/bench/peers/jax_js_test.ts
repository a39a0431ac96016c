import assert from "node:assert/strict";
import { CASES } from "../../../../bench/families.ts";
import { caseId } from "../../../../bench/cases/case.ts";
import type { Results } from "../../../../bench/results/results.ts";
import { openBench } from "../../../../bench/peers/jax_js.ts";
import { evaluateCase } from "../../../../bench/peers/jax_js_case.ts";
import { type Form, formsOf } from "../../../../bench/peers/jax_js_forms.ts";
import { kgauge, outcomeOf, ROOT, temporaryFolder } from "../../../support/cli.ts";

function peer(...args: string[]) {
  const script = ["run", "-q", "-P", "-c", `${ROOT}deno.json`, `${ROOT}bench/peers/jax_js.ts`];
  return outcomeOf(new Deno.Command(Deno.execPath(), {
    args: [...script, ...args],
    stdout: "piped",
    stderr: "piped",
  }).spawn());
}

Deno.test("the peer writes results that report reads, with every form right", async () => {
  using folder = temporaryFolder();
  const path = `${folder.path}/jax-js.json`;
  const timed = [
    "comparisons/eq/f32/48x100,transposed/jax-js",
    "mhc/mhc-post/f32/19x3x50/jax-js",
    "mhc/mhc-gemm/f32/19x3x50,sigmoid/jax-js",
    "layers/attention/f32/2x19x37x10/jax-js",
  ];
  const bypassed = "activations/relu/bf16/edges/jax-js";
  const { code, stderr } = await peer(bypassed, ...timed, "-o", path);
  assert.equal(code, 0, stderr);

  const { command, interrupted, results }: Results = JSON.parse(await Deno.readTextFile(path));
  assert.deepEqual([command, interrupted], ["jax-js", undefined]);
  assert.deepEqual(results.map(({ id }) => id), [bypassed, ...timed]);
  assert.equal(results[0].status, "bypassed");
  assert.match(results[0].reason!, /bf16/);
  for (const result of results.slice(1)) {
    const { forms } = result as unknown as { forms: Record<string, number> };
    assert.equal(result.status, "pass");
    assert.equal(result.medianNs, Math.min(...Object.values(forms)), JSON.stringify(forms));
  }
  assert.match((await kgauge(["report", path])).stdout, /jax-js/);
});

Deno.test("a filter that matches nothing is refused", async () => {
  const { code, stderr } = await peer("no-such-case", "-o", "unwritten.json");
  assert.equal(code, 2);
  assert.match(stderr, /no id contains "no-such-case"/);
});

Deno.test("a form that is wrong or throws gets no time, and the right one still does", async () => {
  using owner = new DisposableStack();
  const bench = await openBench(owner);
  const declared = CASES.find((it) => caseId(it).startsWith("activations/leaky-relu/f32/64x64"))!;
  const wrong: Form = (x) => [x.mul(2)];
  const broken: Form = () => assert.fail("broken");

  const failed = await evaluateCase(bench, declared, { wrong });
  assert.deepEqual([failed.status, failed.medianNs], ["fail", undefined]);
  assert.match(failed.reason!, /^y: \d+ of 4096 elements are wrong/);
  const passed = await evaluateCase(bench, declared, { wrong, broken, ...formsOf(declared) });
  assert.deepEqual([passed.status, passed.kernel], ["pass", "jit"]);
});
