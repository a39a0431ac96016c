import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as probes from "../../../kernels/probes/mod.ts";
import { ROOT, temporaryFolder } from "../../support/cli.ts";

Deno.test("a checkout with CRLF line ends gives the same shaders", async () => {
  using folder = temporaryFolder();
  for (const part of ["kernels", "wgsl/read"]) {
    cpSync(ROOT + part, `${folder.path}/${part}`, { recursive: true });
  }
  for (const name of readdirSync(folder.path, { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".wgsl")) continue;
    const path = `${folder.path}/${name}`;
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(/\r?\n/g, "\r\n"));
  }
  const copy: typeof probes = await import(
    pathToFileURL(`${folder.path}/kernels/probes/mod.ts`).href
  );
  for (const name of probes.CHECK_SHADERS) {
    assert.equal(copy.checkShader(name).code, probes.checkShader(name).code, name);
  }
});
