import assert from "node:assert/strict";
import { CASES, OPERATIONS } from "../../bench/families.ts";
import { caseId } from "../../bench/cases/case.ts";
import { expectationOf } from "../../bench/harness/verify/expectation.ts";
import { type HostBuffers, InputMaker, sameBuffers } from "../../bench/cases/host_inputs.ts";
import { caseOf } from "../../bench/cases/operation.ts";
import { findOperation } from "../../bench/cases/options.ts";
import { answersAhead } from "../../tools/answer_threads.ts";

const named = (id: string) => CASES.find((declared) => caseId(declared) === id)!;

Deno.test("other threads give the inputs and answers that this one does", async () => {
  const large = ["relu/f16", "silu/bf16", "elu/f16", "gelu/f16"].map((it) =>
    named(`activations/${it}/2049x2049`)
  );
  const [small, foreign] = [named("activations/relu/f32/255x257"), { ...large[0] }];
  const waitedFor: unknown[] = [];
  const take = answersAhead(() => [small, foreign, ...large], 7, 2, (it) => waitedFor.push(it));
  assert.deepEqual([await take(small), await take(foreign)], [undefined, undefined]);
  for (const declared of large) {
    const { buffers, answers } = (await take(declared))!;
    const own = await expectationOf(declared, new InputMaker(7).buffersOf(declared), 7);
    assert.ok(sameBuffers(own.buffers, buffers));
    assert.ok(sameBuffers(own.answers as HostBuffers, answers as HostBuffers));
  }
  assert.deepEqual(waitedFor, large);
});

Deno.test("the large sizes of try are computed on other threads, with their options", async () => {
  const tried = (shape: number[]) =>
    caseOf(findOperation(OPERATIONS, "leaky-relu"), shape, "f32", {
      options: { slope: 3 },
      madeAt: shape,
    });
  const [large, larger] = [tried([3_000_000]), tried([3_000_001])];
  const { answers } = (await answersAhead(() => [large, larger], 7, 2)(large))!;
  const own = await expectationOf(large, new InputMaker(7).buffersOf(large), 7);
  assert.ok(sameBuffers(own.answers as HostBuffers, answers as HostBuffers));
});
