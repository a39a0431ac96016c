import { findingsOf } from "../../../bench/results/findings.ts";
import { explainedResults } from "../../output/explanation.ts";
import { distinctFindings } from "../../output/findings.ts";
import { lineCounts } from "../../report/html/line_counts.ts";
import { box, type Content, element, type Markup } from "../../report/html/markup.ts";
import type { DeviceDescription, Failure } from "../messages.ts";
import { byId, fill } from "./dom.ts";
import { type Draft, OWN } from "./draft.ts";
import { SHADER_FILE, suiteOf } from "./draft_suite.ts";
import type { Editor } from "./editor.ts";
import type { TaskOutcome } from "./execute.ts";
import { inWorkbenchTerms, withFieldNames } from "./field_names.ts";
import type { OnRun, Tasks } from "./tasks.ts";
import { failureView, isSampled, isYours, obstacleTo, verdictView } from "./verdict.ts";

function button(id: string, label: string): Markup {
  return element("button", { id, class: "button" }, label);
}

/** Runs the workbench's draft, and shows the outcome beside the editor and on its lines. */
export class VerdictPanel {
  /** What the device can do, once that is known. */
  device?: DeviceDescription;
  readonly #root = byId("verdict");
  readonly #introduction = this.#root.innerHTML;
  readonly #editor: Editor;
  readonly #tasks: Tasks;
  readonly #onRun: OnRun;
  #draft!: Draft;
  /** The draft that the verdict is of. */
  #judged?: Draft;

  /** `toForm` opens the shader as the author's own. */
  constructor(editor: Editor, tasks: Tasks, onRun: OnRun, toForm: () => void) {
    [this.#editor, this.#tasks, this.#onRun] = [editor, tasks, onRun];
    this.#root.onclick = ({ target }): void => {
      const { id } = target as Element;
      if (id === "as-own") toForm();
      if (id === "sanitize-all") this.run("full");
    };
  }

  /** Forgets the verdict, as for another draft. */
  clear(): void {
    this.#judged = undefined;
    this.#root.innerHTML = this.#introduction;
  }

  /** Tells it what is in the editor now. Any edit withdraws the verdict. */
  follow(draft: Draft): void {
    this.#draft = draft;
    byId("obstacle").textContent = this.device && obstacleTo(draft.code, this.device) || "";
    const isStale = Boolean(this.#judged && JSON.stringify(this.#judged) !== JSON.stringify(draft));
    byId("workbench").classList.toggle("stale", isStale);
    const headline = this.#root.querySelector(".headline");
    if (!isStale || !headline) return;
    [headline.className, headline.textContent] = ["headline", "Edited since the last run"];
  }

  async run(sanitize?: "full"): Promise<void> {
    if (!this.#tasks.isReady) return;
    const draft = this.#judged = this.#draft;
    const isOwn = draft.op === OWN;
    const show = (...content: Content[]): void => {
      if (this.#judged !== draft) return;
      fill(this.#root, content);
      this.follow(this.#draft);
    };
    show(box("p", "headline", "Running…"));
    this.#editor.mark([]);
    const onRun: OnRun = (soFar, isOver) => {
      show(verdictView(inWorkbenchTerms(soFar, isOwn)));
      this.#onRun(inWorkbenchTerms(soFar, isOwn), isOver);
    };
    const attempt = async (): Promise<TaskOutcome> =>
      await this.#tasks.run({ kind: "workbench", suite: suiteOf(draft, { sanitize }) }, onRun);
    const outcome = await attempt().catch((failure: Failure): TaskOutcome => ({ failure }));
    const run = outcome.run?.results.length ? inWorkbenchTerms(outcome.run, isOwn) : undefined;
    const failure = outcome.failure &&
      { ...outcome.failure, message: withFieldNames(outcome.failure.message, isOwn) };
    // Only the form can say what a variable of another name holds.
    const needsForm = !isOwn && /--(bind|set|entry)\b/.test(outcome.failure?.message ?? "");
    const yours = run?.results.filter(isYours) ?? [];
    show(
      failure
        ? failureView(failure, this.device && obstacleTo(draft.code, this.device))
        : (!run || run.interrupted) && box("p", "headline", "Stopped"),
      needsForm && button("as-own", "Describe it in a form"),
      run && verdictView(run),
      yours.some(isSampled) && button("sanitize-all", "Sanitize every workgroup"),
    );
    // Lines that have since been edited are no longer the ones that were judged.
    if (this.#draft.code !== draft.code) return;
    const marks = [
      ...failure ? [{ ...failure, severity: "error" as const }] : [],
      ...distinctFindings({ findings: yours.flatMap(findingsOf) }),
    ];
    this.#editor.mark(
      marks.filter(({ file }) => file === SHADER_FILE),
      lineCounts(explainedResults(yours)[0] ?? {}),
    );
  }
}
