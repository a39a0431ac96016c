// Runs the workbench's draft, and shows the outcome beside the editor and on its lines.

import type { Results } from "../../../bench/results/results.ts";
import { explainedResults } from "../../output/explanation.ts";
import { distinctFindings } from "../../output/findings.ts";
import { lineCounts } from "../../report/html/findings.ts";
import { type Content, tag } from "../../report/html/markup.ts";
import type { Failure } from "../messages.ts";
import { byId, fill } from "./dom.ts";
import { type Draft, OWN } from "./draft.ts";
import { SHADER_FILE, suiteOf } from "./draft_suite.ts";
import { markLines } from "./editor.ts";
import { inWorkbenchTerms, withFieldNames } from "./field_names.ts";
import { keepRun } from "./results.ts";
import { foundDevice, isReady, runTask } from "./tasks.ts";
import { failureView, isSampled, isYours, obstacleTo, verdictView } from "./verdict.ts";

const INTRODUCTION = "Run (Ctrl+Enter) checks this shader against a reference, looks for races " +
  "and accesses out of bounds, and times it beside kgauge's kernel and the device's roof. For a " +
  "shader that is none of the operations, choose “my own shader”.";

/** What is in the editor now, and what the verdict is of. */
let current: Draft;
let judged: Draft | undefined;

/** Forgets the verdict, as for another draft. */
export function clearVerdict(): void {
  judged = undefined;
  fill(byId("verdict"), tag("p.note", INTRODUCTION));
}

/** Says if the device cannot run what is in the editor now. Any edit withdraws the verdict. */
export function followDraft(draft = current): void {
  current = draft;
  byId("obstacle").textContent = obstacleTo(draft.code, foundDevice) ?? "";
  const isStale = byId("workbench").classList.toggle("stale", !!judged && judged !== draft);
  const headline = byId("verdict").querySelector(".headline");
  if (!isStale || !headline) return;
  [headline.className, headline.textContent] = ["headline", "Edited since the last run"];
}

export async function runDraft(sanitize?: "full"): Promise<void> {
  if (!isReady) return;
  const draft = judged = current;
  const isOwn = draft.op === OWN;
  const show = (...content: Content[]): void => {
    if (judged !== draft) return;
    fill(byId("verdict"), content);
    followDraft();
  };
  show(tag("p.headline", "Running…"));
  markLines([]);
  let run: Results | undefined;
  let failure: Failure | undefined;
  try {
    const suite = suiteOf(draft, { sanitize });
    ({ failure } = await runTask({ kind: "workbench", suite }, (soFar, isOver) => {
      run = inWorkbenchTerms(soFar, isOwn);
      show(verdictView(run));
      // Each run replaces the last, which was of an earlier text.
      keepRun("workbench", run, isOver);
    }));
  } catch (error) {
    failure = error as Failure;
  }
  // Only the form can say what a variable of another name holds.
  const needsForm = !isOwn && /--(bind|set|entry)\b/.test(failure?.message ?? "");
  failure &&= { ...failure, message: withFieldNames(failure.message, isOwn) };
  const yours = run?.results.filter(isYours) ?? [];
  show(
    failure
      ? failureView(failure, obstacleTo(draft.code, foundDevice))
      : (!run || run.interrupted) && tag("p.headline", "Stopped"),
    needsForm && tag("button.button", { id: "as-own" }, "Describe it in a form"),
    run && verdictView(run),
    yours.some(isSampled) &&
      tag("button.button", { id: "sanitize-all" }, "Sanitize every workgroup"),
  );
  // Lines that have since been edited are no longer the ones that were judged.
  if (current.code !== draft.code) return;
  const errors = failure ? [{ ...failure, severity: "error" as const }] : [];
  const marks = [...errors, ...distinctFindings(yours)].filter(({ file }) => file === SHADER_FILE);
  markLines(marks, lineCounts(explainedResults(yours)[0] ?? {}));
}
