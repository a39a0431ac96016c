import * as v from "valibot";
import { InputError } from "../../kernels/runtime/mod.ts";
import { amount, parseAs } from "./schema.ts";

const VERSION = 1;

const denoBench = v.object({
  runtime: v.string(),
  cpu: v.string(),
  benches: v.array(v.object({
    origin: v.string(),
    group: v.nullish(v.string()),
    name: v.string(),
    baseline: v.boolean(),
    results: v.array(v.object({
      ok: v.optional(v.object({ n: v.number(), min: amount, avg: amount, p75: amount })),
      failed: v.optional(v.object({ message: v.nullish(v.string()) })),
    })),
  })),
});

/** What `deno bench --json` prints. */
export type DenoBench = v.InferOutput<typeof denoBench>;

export type DenoBenchmark = DenoBench["benches"][number];

/** Whether a document claims to come from `deno bench --json`. */
export function isDenoBench(document: unknown): boolean {
  return v.is(v.object({ benches: v.array(v.unknown()) }), document);
}

/** The name of a benchmark whose iteration is `batch` launches. */
export function batchName(id: string, batch: number): string {
  return `${id} ×${batch}`;
}

function perLaunch(bench: DenoBenchmark): DenoBenchmark {
  const [, name = bench.name, size = "1"] = /^(.*) ×([1-9]\d*)$/s.exec(bench.name) ?? [];
  const batch = Number(size);
  const results = bench.results.map(({ ok, ...rest }) => ({
    ...rest,
    ...ok && { ok: { n: ok.n, min: ok.min / batch, avg: ok.avg / batch, p75: ok.p75 / batch } },
  }));
  return { ...bench, name, results };
}

/** Checks the output of `deno bench --json`. Batches are divided out of its names and times. */
export function parseDenoBench(document: unknown, path: string): DenoBench {
  if (v.is(v.object({ version: v.pipe(v.number(), v.gtValue(VERSION)) }), document)) {
    throw new InputError(
      `${path} has version ${document.version} of the deno bench format, ` +
        `and this kgauge reads version ${VERSION}. Use a newer kgauge.`,
    );
  }
  const parsed = parseAs(denoBench, document, path, "the output of deno bench --json");
  return { ...parsed, benches: parsed.benches.map(perLaunch) };
}
