import assert from "node:assert/strict";
import { outcomeOf, ROOT, temporaryFolder } from "../../support/cli.ts";
import { npyBytes } from "../../tools/formats/support.ts";

const REPORT_PEAK =
  `addEventListener("unload", () => console.log(process.resourceUsage().maxRSS));`;

/** The most resident bytes in a `kgauge run relu` on so many bytes of zeros. */
async function peakBytes(bytes: number) {
  using folder = temporaryFolder();
  const header = npyBytes(`{'descr': '<f4', 'fortran_order': False, 'shape': (${bytes / 4},)}`);
  Deno.writeFileSync(`${folder.path}/x.npy`, header);
  Deno.truncateSync(`${folder.path}/x.npy`, header.length + bytes);
  Deno.writeTextFileSync(`${folder.path}/peak.js`, REPORT_PEAK);
  const deno = ["run", "-q", "-RWES", "-c", `${ROOT}deno.json`, "--preload", "./peak.js"];
  const { code, stdout, stderr } = await outcomeOf(new Deno.Command(Deno.execPath(), {
    args: [...deno, `${ROOT}tools/cli.ts`, "run", "relu", "x.npy", "-o", "y.npy"],
    cwd: folder.path,
    stdout: "piped",
    stderr: "piped",
  }).spawn());
  assert.equal(code, 0, stderr);
  return 1024 * Number(stdout.trim().split("\n").at(-1));
}

Deno.test("run: the host never holds a copy of a whole tensor", async () => {
  const bytes = 160e6;
  // A first run may have to transpile the sources, which takes memory of its own.
  const base = Math.min(await peakBytes(4), await peakBytes(4));
  assert.ok(base > 0);
  // A software driver keeps the input's and the output's buffers in host memory.
  const extra = await peakBytes(bytes) - base - 2 * bytes;
  assert.ok(extra < 0.75 * bytes, `${extra} bytes beyond the GPU's buffers`);
});
