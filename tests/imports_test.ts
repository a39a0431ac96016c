import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { FAMILIES } from "../bench/families.ts";
import { ROOT } from "./support/cli.ts";

/** The folders that each layer may import from. */
const LAYERS: Record<string, string[]> = {
  tools: ["tools", "bench", "kernels", "references", "wgsl", "deno.json"],
  bench: ["bench", "kernels", "references", "wgsl"],
  kernels: ["kernels", "wgsl"],
  references: ["references"],
  wgsl: ["wgsl"],
};

/** The runtime's folders. Each imports only itself and those before it. */
const RUNTIME = ["device", "tensor", "program", "elementwise", "plan"];

/** What may use `Deno.*` and `node:`. The rest runs wherever WebGPU does. */
const HOSTED = /^tools\/|^bench\/(peers\/|\w+_bench\.ts$|harness\/deno_bench\.ts$)/;

/** The files that list every family. */
const REGISTRIES = ["kernels/mod.ts", "bench/families.ts"];

/** How the commands `selftest` and `peaks` reach their work. */
const PROBE_COMMANDS = /^bench\/probes\/(\w+\/)?mod\.ts$/;

/** The harness measures its roofs with the probes. */
const ROOFS = { from: /^bench\/harness\//, family: "probes" };

const COMMENT = /^\s*(?:\/\*[\s\S]*?\*\/|\/\/.*)/gm;
const STRING = /"(?:[^"\\\n]|\\.)*"/g;
const SPECIFIER = /(?<!["'`.\w])(?:from\s+|import\s*\(?\s*)"([^"\n]+)"/g;

function specifiersOf(source: string) {
  return [...source.replace(COMMENT, "").matchAll(SPECIFIER)].map(([, specifier]) => specifier);
}

function resolve(path: string, specifier: string) {
  return posix.join(posix.dirname(path), specifier);
}

function familyOf(path: string) {
  const [layer, name] = path.split(/\/|(?:_bench)?\.ts$/);
  return layer !== "tools" && FAMILIES.find((family) => family.name === name)?.name;
}

function familyFault(path: string, target: string) {
  const [own, other] = [familyOf(path), familyOf(target)];
  if (REGISTRIES.includes(target)) {
    const isBelow = own || path.startsWith("kernels/") || path.startsWith("bench/harness/");
    return (isBelow || target === "kernels/mod.ts") && !/^bench\/(peers\/|library_)/.test(path) &&
      "it brings in every family";
  }
  if (!other || other === own || REGISTRIES.includes(path)) return false;
  if (own) return "no family imports another";
  if (path.startsWith("tools/")) return !PROBE_COMMANDS.test(target) && "tools names no family";
  const isAllowed = path.startsWith("bench/peers/") ||
    (ROOFS.from.test(path) && other === ROOFS.family);
  return !isAllowed && "only a registry names a family";
}

function importFault(path: string, specifier: string) {
  const [layer, room, folder] = path.split("/");
  if (specifier.startsWith("@kgauge/")) return "the package's own name hides the layer";
  if (specifier.startsWith("node:")) return !HOSTED.test(path) && "it is not a web API";
  if (!specifier.startsWith(".")) {
    return ["kernels", "references", "wgsl"].includes(layer) && `${layer} has no dependencies`;
  }
  const target = resolve(path, specifier);
  const [targetLayer, targetRoom, targetFolder] = target.split("/");
  if (!LAYERS[layer].includes(targetLayer)) return `${layer} may not import ${targetLayer}`;
  if (layer === "kernels" && targetLayer === "wgsl") {
    return targetRoom !== "read" && "kernels only read WGSL";
  }
  if (room === "runtime" && targetRoom === "runtime" && RUNTIME.includes(folder)) {
    const allowed = RUNTIME.slice(0, RUNTIME.indexOf(folder) + 1);
    return !allowed.includes(targetFolder) && `${folder} imports only ${allowed.join(", ")}`;
  }
  return familyFault(path, target);
}

function faultsOf(path: string, source: string) {
  const faults = specifiersOf(source).flatMap((specifier) => {
    const fault = importFault(path, specifier);
    return fault ? `${path} imports ${specifier}: ${fault}` : [];
  });
  const usesDeno = /\bDeno\s*\??(\.\w|\[)/.test(source.replace(COMMENT, "").replace(STRING, ""));
  return usesDeno && !HOSTED.test(path) ? [...faults, `${path} uses Deno's own API`] : faults;
}

/** What each file imports. Sibling folders are listed too, where files in them import each other. */
function importsOf(sources: Map<string, string>) {
  const imports = new Map<string, Set<string>>();
  const add = (from: string, to: string) => imports.set(from, new Set(imports.get(from)).add(to));
  for (const [path, source] of sources) {
    for (const specifier of specifiersOf(source).filter((it) => it.startsWith("."))) {
      const target = resolve(path, specifier);
      add(path, target);
      const [from, to] = [path, target].map((it) => it.split("/").slice(0, -1));
      const depth = from.findIndex((name, index) => name !== to[index]) + 1;
      if (depth > 0 && depth <= to.length && from[0] !== "tests") {
        add(from.slice(0, depth).join("/"), to.slice(0, depth).join("/"));
      }
    }
  }
  return imports;
}

/** The circles that a depth-first walk closes. There is one at least if anything is in a circle. */
function circlesIn(sources: Map<string, string>) {
  const imports = importsOf(sources);
  const circles: string[] = [];
  const done = new Set<string>();
  const visit = (path: string, trail: string[]) => {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" → "));
    else if (!done.has(path)) {
      for (const target of imports.get(path) ?? []) visit(target, [...trail, path]);
      done.add(path);
    }
  };
  for (const path of imports.keys()) visit(path, []);
  return circles;
}

function sourcesIn(folder: string) {
  const paths = readdirSync(ROOT + folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => `${folder}/${name.replaceAll("\\", "/")}`);
  assert.ok(paths.length > 0);
  return paths.map((path) => [path, Deno.readTextFileSync(ROOT + path)] as const);
}

for (const layer of Object.keys(LAYERS)) {
  Deno.test(`${layer} imports only what it may`, () => {
    assert.deepEqual(sourcesIn(layer).flatMap(([path, source]) => faultsOf(path, source)), []);
  });
}

Deno.test("no files or folders import each other in a circle, even for types alone", () => {
  const folders = [...Object.keys(LAYERS), "tests", "examples"];
  assert.deepEqual(circlesIn(new Map(folders.flatMap(sourcesIn))), []);
});

Deno.test("a circle is caught", () => {
  const sources = new Map([
    ["x/a.ts", `import "./b.ts";`],
    ["x/b.ts", `export * from "../y/c.ts";`],
    ["y/c.ts", `import type { B } from "../x/b.ts";`],
  ]);
  assert.deepEqual(circlesIn(sources), ["x/b.ts → y/c.ts → x/b.ts", "x → y → x"]);
});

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
    ["kernels/runtime/elementwise/a.ts", `import type { A } from "../plan/a.ts";`],
    ["kernels/runtime/device/a.ts", `import { Gpu } from "../mod.ts";`],
    ["kernels/mhc/a.ts", `import { run } from "../../wgsl/mod.ts";`],
    ["bench/mhc/a.ts", `import { a } from "../activations/a.ts";`],
    ["bench/mhc/a.ts", `import { a } from "../../references/activations.ts";`],
    ["bench/mhc_bench.ts", `import { a } from "../kernels/probes/mod.ts";`],
    ["bench/try/a.ts", `import { a } from "../mhc/cases.ts";`],
    ["tools/a.ts", `import { a } from "../bench/mhc/cases.ts";`],
    ["tools/a.ts", `import { a } from "../kernels/mod.ts";`],
    ["bench/harness/a.ts", `import { join } from "node:path";`],
    ["bench/results/a.ts", `const a = Deno.build.os;`],
  ];
  for (const [path, source] of violations) assert.equal(faultsOf(path, source).length, 1, source);
});

Deno.test("examples in comments are not imports", () => {
  const source = `/**\n * import { Gpu } from "@kgauge/kgauge";\n */\n// Deno.args\n`;
  assert.deepEqual(faultsOf("kernels/mhc/a.ts", source), []);
});
