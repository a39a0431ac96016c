import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { ROOT } from "./support/cli.ts";

/** The folders that each layer may import from. */
const LAYERS: Record<string, string[]> = {
  tools: ["tools", "bench", "kernels", "references", "deno.json"],
  bench: ["bench", "kernels", "references"],
  kernels: ["kernels"],
  references: ["references"],
};

/** The layers that must run wherever WebGPU does. */
const PORTABLE = ["kernels", "references"];

const COMMENT = /^\s*(?:\/\*[\s\S]*?\*\/|\/\/.*)/gm;
const SPECIFIER = /(?<!["'`.\w])(?:from\s+|import\s*\(?\s*)"([^"\n]+)"/g;

function importFault(path: string, specifier: string) {
  const [layer, family] = path.split("/");
  if (specifier.startsWith("@kgauge/")) return "the package's own name hides the layer";
  if (!specifier.startsWith(".")) return PORTABLE.includes(layer) && "it is not a web API";
  const [targetLayer, targetFamily] = posix.join(posix.dirname(path), specifier).split("/");
  if (!LAYERS[layer].includes(targetLayer)) return `${layer} may not import ${targetLayer}`;
  const isInFamily = layer === "kernels" && path !== "kernels/mod.ts";
  return isInFamily && ![family, "runtime"].includes(targetFamily) && "it is outside the family";
}

function faultsOf(path: string, source: string) {
  const code = source.replace(COMMENT, "");
  const faults = [...code.matchAll(SPECIFIER)].flatMap(([, specifier]) => {
    const fault = importFault(path, specifier);
    return fault ? `${path} imports ${specifier}: ${fault}` : [];
  });
  const usesDeno = PORTABLE.includes(path.split("/")[0]) && /\bDeno\s*\??[.[]/.test(code);
  return usesDeno ? [...faults, `${path} uses Deno's own API`] : faults;
}

for (const layer of Object.keys(LAYERS)) {
  Deno.test(`${layer} imports only what it may`, () => {
    const paths = readdirSync(ROOT + layer, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => `${layer}/${name.replaceAll("\\", "/")}`);
    assert.ok(paths.length > 0);
    const faults = paths.flatMap((path) => faultsOf(path, Deno.readTextFileSync(ROOT + path)));
    assert.deepEqual(faults, []);
  });
}

Deno.test("each kind of violation is caught, in each form of import", () => {
  const violations = [
    ["bench/a.ts", `import { a } from "../tools/a.ts";`],
    ["bench/a.ts", `import { Gpu } from "@kgauge/kgauge";`],
    ["kernels/mhc/a.ts", `import type {\n  A,\n} from "../../bench/a.ts";`],
    ["kernels/mhc/a.ts", `import "../../references/mhc.ts";`],
    ["kernels/mhc/a.ts", `import a from "../activations/wgsl/a.wgsl" with { type: "text" };`],
    ["kernels/mhc/a.ts", `export * from "../mod.ts";`],
    ["kernels/runtime/a.ts", `const a = await import("../mhc/mod.ts");`],
    ["references/a.ts", `import { numel } from "../kernels/runtime/mod.ts";`],
    ["references/a.ts", `import { median } from "simple-statistics";`],
    ["kernels/mhc/a.ts", `import a from "npm:a";`],
    ["kernels/mhc/a.ts", `import { join } from "node:path";`],
    ["kernels/mhc/a.ts", `/** A comment. */\nconst a = Deno.args;`],
  ];
  for (const [path, source] of violations) assert.equal(faultsOf(path, source).length, 1, source);
});

Deno.test("examples in comments are not imports", () => {
  const source = `/**\n * import { Gpu } from "@kgauge/kgauge";\n */\n// Deno.args\n`;
  assert.deepEqual(faultsOf("kernels/mhc/a.ts", source), []);
});
