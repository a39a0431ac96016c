import assert from "node:assert/strict";
import { InputError, type Tensor, toNumbers } from "../../kernels/mod.ts";

/** A tensor's elements as plain numbers. */
export async function numbersOf(tensor: Tensor) {
  return Array.from(toNumbers(await tensor.read(), tensor.dtype));
}

/** Asserts that a tensor holds exactly these numbers. */
export async function assertHolds(tensor: Tensor, want: readonly number[]) {
  assert.deepEqual(await numbersOf(tensor), want);
}

/** Asserts that |got − want| ≤ atol + rtol·|want| everywhere. NaN matches NaN alone. */
export function assertClose(
  got: ArrayLike<number>,
  want: ArrayLike<number>,
  { rtol = 0, atol = 0 },
  subject = "",
) {
  assert.equal(got.length, want.length, `${subject}: the lengths differ`);
  for (let i = 0; i < want.length; i++) {
    const isClose = Number.isFinite(want[i])
      ? Math.abs(got[i] - want[i]) <= atol + rtol * Math.abs(want[i])
      : Object.is(got[i], want[i]);
    if (!isClose) assert.fail(`${subject}[${i}] is ${got[i]}, not ${want[i]}`);
  }
}

/** Asserts that each attempt throws an `InputError` whose message matches. */
export function assertRefusals(...refusals: [attempt: () => unknown, message: RegExp][]) {
  for (const [attempt, message] of refusals) {
    assert.throws(attempt, (error: Error) => {
      assert.ok(error instanceof InputError, `${attempt} threw ${error.stack}`);
      assert.match(error.message, message);
      return true;
    }, `${attempt} was accepted`);
  }
}
