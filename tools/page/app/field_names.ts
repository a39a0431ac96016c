import type { Results } from "../../../bench/results/results.ts";

/** The workbench's field for each of `try`'s flags: always, and in the form for an own shader. */
const FIELDS = {
  common: { "workgroups": "Workgroups", "per-thread": "Elements a thread" },
  operation: { shape: "Shape", dtype: "Type" },
  own: {
    "shape": "Sizes",
    "size": "Sizes",
    "in": "Buffers",
    "out": "Buffers",
    "bind": "Buffers",
    "scratch": "Buffers",
    "set": "Values",
    "entry": "Entry point",
    "ref": "Reference",
    "rtol": "rtol",
    "atol": "atol",
    "allow-variation": "Two launches' outputs",
  },
} as const;

const FLAG = /(?<![\w-])--([a-z][a-z-]*)/g;

/** A line of a shader, where `--` may be WGSL's own. */
const QUOTED = /[│|]/;

/**
 * A message of `try`'s in the workbench's terms. A flag becomes the name of its field, and advice
 * about one that has no field is left out.
 */
export function withFieldNames(message: string, isOwn: boolean): string {
  const fields = new Map(
    Object.entries({ ...FIELDS.common, ...FIELDS[isOwn ? "own" : "operation"] }),
  );
  const plain = message
    .replace(/--bind (\w+)=zeros,\w+/g, isOwn ? "“output that starts as zeros” for $1" : "$&")
    .replace(/--workgroups ref:/g, "“Its workgroups” ");
  return plain.split("\n").map((line) => {
    if (QUOTED.test(line)) return line;
    const clauses = line.split(/(?<=[.;]) /)
      .map((clause) =>
        clause.replace(FLAG, (flag, name) => fields.has(name) ? `“${fields.get(name)}”` : flag)
      );
    const kept = clauses.filter((clause) => !clause.match(FLAG));
    return kept.length === clauses.length ? kept.join(" ") : kept.join(" ").replace(/;$/, ".");
  }).filter(Boolean).join("\n") || message;
}

/** A run whose messages name the workbench's fields. */
export function inWorkbenchTerms(run: Results, isOwn: boolean): Results {
  const results = run.results.map((result) => ({
    ...result,
    diagnosis: result.diagnosis && withFieldNames(result.diagnosis, isOwn),
    reason: result.reason && withFieldNames(result.reason, isOwn),
    findings: result.findings?.map((it) => ({ ...it, message: withFieldNames(it.message, isOwn) })),
  }));
  return { ...run, results };
}
