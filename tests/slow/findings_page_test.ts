/** Runs each example of docs/findings.md, before and after its fix. */

import assert from "node:assert/strict";
import type { Finding } from "../../bench/results/results.ts";
import type { Gpu } from "../../kernels/mod.ts";
import { sanitize } from "../../wgsl/mod.ts";
import { ROOT } from "../support/cli.ts";
import { gpuTest } from "../support/gpu.ts";
import { tried } from "../tools/try/support.ts";

const PAGE = Deno.readTextFileSync(`${ROOT}docs/findings.md`);
const BUFFERS = /```wgsl\n([^`]*)```/.exec(PAGE)![1];
const EXAMPLE = /```wgsl\n([^`]*)```\s+```console\n(?:\$ (.*)\n)?(.*)\n```\s+```diff\n([^`]*)```/g;

/** An example with no command is for the library. */
async function outcomeOf(gpu: Gpu, shown: string, command: string) {
  const code = shown.includes(" y: ") ? shown : shown + BUFFERS;
  const args = command.trim().replace("kgauge try ", "").replaceAll("'", "");
  if (args) return (await tried(gpu, code, args))[0];
  const bindings = { x: Float32Array.of(100), y: new Float32Array(1) };
  const dispatch = { shader: { label: "k", code }, grid: [1, 1, 1], bindings } as const;
  return { status: "unchecked", ...sanitize({ dispatches: [dispatch] }, { nonFinite: true }) };
}

function printed({ line, column, severity, kind, message }: Finding) {
  return `${["k.wgsl", line, column].filter(Boolean).join(":")}: ${severity}: ${kind}: ${message}`;
}

for (const [, code, command = "", message, diff] of PAGE.matchAll(EXAMPLE)) {
  const kind = message.split(": ")[2];
  gpuTest(`the example of ${kind} gives its message, and its fix ends that`, async (gpu) => {
    const { findings = [] } = await outcomeOf(gpu, code, command);
    assert.ok(findings.map(printed).includes(message), findings.map(printed).join("\n"));

    const [before, after] = [/^\+.*\n|^./gm, /^-.*\n|^./gm].map((it) => diff.replace(it, ""));
    const [fixedCode, fixedCommand] = [code, `${command}\n`].map((it) => it.replace(before, after));
    const fixed = await outcomeOf(gpu, fixedCode, fixedCommand);
    assert.match(fixed.status, /pass|unchecked/);
    assert.deepEqual(
      fixed.findings?.filter((it) => it.kind === kind || it.severity !== "note") ?? [],
      [],
    );
  });
}

Deno.test("each kind in the page's table has an example", () => {
  assert.deepEqual(
    new Set(Array.from(PAGE.matchAll(EXAMPLE), (it) => it[3].split(": ")[2])),
    new Set(Array.from(PAGE.matchAll(/\[`([a-z-]+)`\]\(#/g), (it) => it[1])),
  );
});
