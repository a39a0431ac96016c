import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compareRuns } from "../../bench/results/compare/compare_runs.ts";
import { InputError } from "../../kernels/mod.ts";
import { comparisonMarkdown, comparisonText } from "../../tools/compare/render_comparison.ts";
import { reportFile } from "../../tools/report/html/report_file.ts";
import { buildReport, parseSource } from "../../tools/report/model.ts";
import { reportText } from "../../tools/report/render_text.ts";
import { runOf, timedResult } from "../fixtures/results/runs.ts";

const FINDING = {
  kind: "race",
  severity: "warning",
  message: "m",
  file: "k",
  line: 2,
  column: 3,
  source: "abc",
  caller: "c",
  count: 2,
} as const;

const COST = { requests: 1, transactions: 8, ideal: 4 };

const COUNTS = {
  ...{ model: { lanes: 32, banks: 32 }, grid: { workgroups: 1, invocations: 64 } },
  ...{ workgroups: 1, of: 1, requestedBytes: 256, neededBytes: 128, flops: 1, matrixFlops: 0 },
  ...{ instructions: 1, activeShare: 1, barriers: 0, workgroupBytes: 0 },
};

const RUN = runOf([
  timedResult("a/b/f32/4/tuned", 100, {
    findings: [FINDING],
    excused: ["e"],
    calls: 2,
    totalNs: 200,
    code: "a\nb",
    accesses: [{ line: 2, column: 1, variable: "x", space: "storage", access: "load", ...COST }],
    counts: COUNTS,
    samplesNs: [99, 101],
  }),
  timedResult("a/b/f32/4/torch", 90, {
    cache: "warm",
    samplesNs: [90],
    rate: { value: 1, unit: "GB/s" },
    workingSetBytes: 8,
  }),
  timedResult("a/b/f32/8/k@A=1", 90, {
    error: { maxAbs: 1, maxUlp: 1 },
    sanitized: { workgroups: 1, of: 2 },
    samplesNs: [90],
  }),
], { created: "2026-01-01T00:00:00Z", roofs: { copyBytesPerSecond: 1e9, flopsPerSecond: 1e9 } });

function pathsIn(value: unknown): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value)
    .flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}

Deno.test("fuzz: results with an odd value are refused, or are reported and compared", async () => {
  const odd = fc.constantFrom<unknown>(
    null,
    0,
    -1,
    0.5,
    1e-320,
    1e308,
    "",
    "/",
    "__proto__",
    "a/k@",
    [],
    {},
    true,
  );
  const command = fc.constantFrom("bench", "check", "peaks", "selftest", "inspect", "constructor");
  const outcomes = new Set();
  const property = fc.property(
    fc.constantFrom(...pathsIn(RUN)),
    odd,
    command,
    fc.nat(9),
    (path, value, command, turn) => {
      const document = JSON.parse(JSON.stringify({ ...RUN, command }));
      path.slice(0, -1).reduce((it, key) => it[key], document)[path.at(-1)!] = value;
      try {
        const source = parseSource(document, "a");
        const report = buildReport([source, { file: "b", runs: [RUN] }]);
        // Drawing the charts is slow.
        (turn === 0 ? reportFile : reportText)(report);
        const comparison = compareRuns(RUN, "runs" in source ? source.runs : [], {
          threshold: 0.05,
        });
        comparisonText(comparison);
        comparisonMarkdown(comparison);
        outcomes.add("shown");
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcomes.add("refused");
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 600 });
  assert.equal(outcomes.size, 2);
});
