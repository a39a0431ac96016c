import assert from "node:assert/strict";
import { outcomeOf, temporaryFolder } from "../support/cli.ts";
import { start } from "./support.ts";

/** Makes Deno report a card, which no other runtime can then find. */
const WITH_CARD = `Object.getPrototypeOf(navigator.gpu).requestAdapter = () =>
  Promise.resolve({ info: { vendor: "4318", device: "1", description: "Some Card" } });`;

/** The driver under test, by a name that does not say that it is software. */
function driverIn(folder: string) {
  Deno.symlinkSync(Deno.env.get("VK_DRIVER_FILES")!, `${folder}/card.json`);
  return { VK_DRIVER_FILES: `${folder}/card.json` };
}

for (const runtime of ["dawn", "chrome", "firefox"]) {
  Deno.test(`${runtime}: a software renderer is refused on a machine with a card`, async () => {
    using folder = temporaryFolder();
    const line = ["bench", "relu/f32", "--shape=64", "--on", runtime];
    const { code, stdout, stderr } = await outcomeOf(start(line, driverIn(folder.path), WITH_CARD));
    assert.deepEqual([code, stdout], [3, ""], stderr);
    assert.match(stderr, /Some Card/);
  });
}

Deno.test("a software driver that the user chose is honoured", async () => {
  const line = ["devices", "--on=dawn,chrome", "--json"];
  const { code, stdout, stderr } = await outcomeOf(start(line, {}, WITH_CARD));
  assert.equal(code, 0, stderr);
  assert.ok(JSON.parse(stdout).devices.every((it: { software: boolean }) => it.software));
});
