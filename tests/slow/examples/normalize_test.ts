import assert from "node:assert/strict";
import { Runner } from "../../../bench/harness/mod.ts";
import { cases } from "../../../examples/normalize/cases.ts";
import { outcomeOf, ROOT, temporaryFolder } from "../../support/cli.ts";
import { gpuTest } from "../../support/gpu.ts";

gpuTest("the example's case can fail", async (gpu) => {
  using runner = new Runner(gpu);
  const unscaled = {
    ...cases[0],
    reference: ({ x }: Parameters<typeof cases[0]["reference"]>[0]) => ({ y: x.values }),
  };
  assert.equal((await runner.check(cases[0], "two-pass")).status, "pass");
  assert.equal((await runner.check(unscaled, "two-pass")).status, "fail");
});

Deno.test("the example is checked, timed and benchmarked from outside the repository", async () => {
  using folder = temporaryFolder();
  for await (const { name } of Deno.readDir(`${ROOT}examples/normalize`)) {
    await Deno.copyFile(`${ROOT}examples/normalize/${name}`, `${folder.path}/${name}`);
  }
  await Deno.writeTextFile(`${folder.path}/deno.json`, JSON.stringify({ links: [ROOT] }));
  const deno = async (...args: string[]) => {
    const options = { args, cwd: folder.path, stdout: "piped", stderr: "piped" } as const;
    const { code, stdout, stderr } = await outcomeOf(
      new Deno.Command(Deno.execPath(), options).spawn(),
    );
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  };

  const { results } = await deno("run", "main.ts");
  const { benches } = await deno("bench", "--json");
  assert.equal(results.length, cases.length);
  for (const [index, { id, status, samplesNs }] of results.entries()) {
    assert.equal(status, "pass");
    assert(samplesNs.length > 0);
    assert.equal(benches[index].name.replace(/ ×\d+$/, ""), id);
    assert(benches[index].results[0].ok);
  }
});
