import assert from "node:assert/strict";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { ROOT, temporaryFolder } from "../support/cli.ts";
import { succeed, task } from "./support.ts";

const SCRIPT = `
${Object.keys(config.exports).map((path) => `import "${join(config.name, path)}";`).join("\n")}
import { Gpu, leakyRelu } from "${config.name}";

using gpu = await Gpu.open();
using x = gpu.tensor(new Float32Array([-2, 3]), [2]);
using y = leakyRelu(x, { slope: 0.5 });
const values: Float32Array = await y.read();
console.log(values.join());

// @ts-expect-error: this is an error only if the types came along.
const _wrong: string = values;
`;

async function assertRunsKernel(project: string) {
  Deno.writeTextFileSync(`${project}/main.ts`, SCRIPT);
  assert.equal(await succeed(["deno", "run", "--check", "main.ts"], project), "-1,3\n");
}

Deno.test("another project installs the package and runs a kernel", async () => {
  await task("pack");
  using project = temporaryFolder();
  Deno.writeTextFileSync(`${project.path}/package.json`, "{}");
  await succeed(["npm", "install", "--no-audit", `${ROOT}dist/kgauge.tgz`], project.path);
  await assertRunsKernel(project.path);
  const packed = Deno.readDirSync(`${project.path}/node_modules/${config.name}`);
  const folders = [...packed].filter((entry) => entry.isDirectory).map(({ name }) => name);
  assert.deepEqual(folders.sort(), ["bench", "kernels", "references"]);
});

Deno.test("another project links the source and runs a kernel", async () => {
  using project = temporaryFolder();
  Deno.writeTextFileSync(`${project.path}/deno.json`, JSON.stringify({ links: [ROOT] }));
  await assertRunsKernel(project.path);
});
