import assert from "node:assert/strict";
import { draftIn, fragmentOf } from "../../../tools/page/app/sharing.ts";

const DRAFT = {
  op: "gelu",
  dtype: "f32",
  code: "// √ #\r\n",
  shape: "4x4",
  workgroups: "",
  perThread: "2",
} as const;

Deno.test("a link of version 1 opens, and so does a new one", async () => {
  assert.deepEqual(
    await draftIn(
      "#shader=1.eJwcykEKQEAUgOGr6Ld9pbCac1jayAyKzPQQkr0zOJ6TiOVX34EPGFo3LAh23oPD0GQpQu3thySJnuuO4lLLEWHqqv_kW46weu1b9UuYMCAEp0WnrrIYUs4XAAD__wMAZ1Ec-w",
    ),
    DRAFT,
  );
  assert.deepEqual(await draftIn(await fragmentOf(DRAFT)), DRAFT);
  assert.equal(await draftIn("#results"), undefined);
});

Deno.test("a link that is cut, too large or newer is refused", async () => {
  const fragment = await fragmentOf(DRAFT);
  await assert.rejects(draftIn(fragment.slice(0, -20)), /cut short/);
  await assert.rejects(draftIn(await fragmentOf({ ...DRAFT, code: " ".repeat(2 ** 21) })), /1 MiB/);
  await assert.rejects(draftIn(fragment.replace("=1.", "=3.")), /newer/);
});
