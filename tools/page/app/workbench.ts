import { findingsOf } from "../../../bench/results/findings.ts";
import type { DType } from "../../../kernels/runtime/mod.ts";
import { faultKey } from "../../output/findings.ts";
import { box, type Content, element } from "../../report/html/markup.ts";
import type { Description, Failure, Offer } from "../messages.ts";
import { byId, fill, storage } from "./dom.ts";
import { offerSuite } from "./download.ts";
import { type Draft, OWN } from "./draft.ts";
import { DraftStore } from "./draft_store.ts";
import { SHADER_FILE, suiteOf } from "./draft_suite.ts";
import { Editor } from "./editor.ts";
import type { Ending } from "./execute.ts";
import { withFieldNames } from "./field_names.ts";
import histogram from "./histogram.wgsl" with { type: "text" };
import { draftIn, MOST_BYTES, offerLink } from "./link.ts";
import { OwnForm } from "./own_form.ts";
import { ownShaderOf } from "./own_shader.ts";
import type { OnRun, Tasks } from "./tasks.ts";
import { failureView, inWorkbenchTerms, obstacleTo, verdictView } from "./verdict.ts";

const SETTINGS = ["shape", "workgroups", "perThread"] as const;

const FIRST_OPERATION = "gelu";

const OWN_OFFER: Offer = { family: "your own", name: OWN, starters: { f32: histogram } };

/** The second size is no multiple of a workgroup. */
const OWN_SIZES = "N=1024; N=10007";

/** A tab reopens its own last draft, and a new tab the last one of any. */
const LAST_OPEN = [storage("sessionStorage"), storage("localStorage")];

const input = byId<HTMLInputElement>;

function kindOf({ op, dtype }: Pick<Draft, "op" | "dtype">): string {
  return op === OWN ? "my shader" : `${op}/${dtype}`;
}

/** The editor, its settings and its verdict. Nothing replaces a draft: new text starts another. */
export class Workbench {
  readonly #offers: readonly Offer[];
  readonly #tasks: Tasks;
  readonly #onRun: OnRun;
  readonly #editor: Editor = new Editor(byId("editor"), {
    change: () => this.#edit({ ...this.#draft, code: this.#editor.text }),
    run: () => this.#run(),
  });
  readonly #form = new OwnForm((name, value) =>
    this.#edit(OwnForm.edited(this.#draft, ownShaderOf(this.#draft), name, value))
  );
  readonly #introduction = byId("verdict").innerHTML;
  readonly #drafts = new DraftStore(storage("localStorage"));
  /** For each operation and dtype, the draft that this tab last edited. */
  readonly #edited = new Map<string, string>();
  #name = "";
  #draft!: Draft;
  /** The draft that the verdict is of. */
  #judged?: Draft;
  #device?: Description;

  constructor(offers: readonly Offer[], tasks: Tasks, onRun: OnRun) {
    [this.#offers, this.#tasks, this.#onRun] = [[OWN_OFFER, ...offers], tasks, onRun];
    const option = ({ name }: Offer): Content =>
      element("option", { value: name }, name === OWN ? "my own shader" : name);
    fill(
      byId("op"),
      Array.from(
        Map.groupBy(this.#offers, ({ family }) => family),
        ([label, members]) => element("optgroup", { label }, members.map(option)),
      ),
    );
    this.#listen();
    if (!LAST_OPEN.some((store) => this.#reopen(String(store.get("slot"))))) {
      this.#choose(FIRST_OPERATION, "f32");
    }
    this.#followLink();
  }

  /** Tells it what the device can do, once that is known. */
  set device(device: Description | undefined) {
    this.#device = device;
    this.#refresh();
  }

  /** Opens a shader's file as a new draft, with the present settings. */
  async openFile(file: File): Promise<void> {
    const code = file.size > MOST_BYTES ? "\0" : await file.text();
    if (code.includes("\0")) return this.#tell(`${file.name} must be UTF-8 text of at most 1 MiB.`);
    this.#start(file.name, { ...this.#draft, code });
  }

  #listen(): void {
    byId("op").onchange = byId("dtype").onchange = (): void =>
      this.#choose(input("op").value, input("dtype").value as DType);
    byId("drafts").onchange = (): void => {
      if (!this.#reopen(input("drafts").value)) this.#tell("This page cannot open that draft.");
    };
    for (const id of SETTINGS) {
      byId(id).oninput = (): void => this.#edit({ ...this.#draft, [id]: input(id).value });
    }
    byId("run-workbench").onclick = (): void => void this.#run();
    byId("share").onclick = (): void => void offerLink(this.#draft);
    byId("suite").onclick = (): void => {
      try {
        offerSuite(this.#draft);
      } catch (error) {
        fill(byId("handover"), box("p", "warning", (error as Error).message));
      }
    };
    byId("reset").onclick = (): void =>
      this.#start(kindOf(this.#draft), this.#starter(this.#draft));
    byId("delete").onclick = (): void => {
      if (!confirm(`Delete the draft “${this.#name}”?`)) return;
      this.#drafts.remove(this.#name);
      this.#edited.delete(kindOf(this.#draft));
      this.#choose(this.#draft.op, this.#draft.dtype);
    };
    addEventListener("hashchange", () => this.#followLink());
    addEventListener("storage", () => {
      // Another tab is changing what was typed here, so this tab keeps a copy.
      const isTyped = this.#edited.get(kindOf(this.#draft)) === this.#name;
      if (isTyped && this.#drafts.isTaken(this.#name)) this.#save();
      this.#listDrafts();
    });
    addEventListener("beforeunload", (event) => {
      if (this.#drafts.hasUnstored) event.preventDefault();
    });
  }

  #offerOf(op: string): Offer | undefined {
    return this.#offers.find(({ name }) => name === op);
  }

  #starter({ op, dtype }: Pick<Draft, "op" | "dtype">): Draft {
    const [code, shape] = [this.#offerOf(op)!.starters[dtype]!, op === OWN ? OWN_SIZES : ""];
    return { op, dtype, code, shape, workgroups: "", perThread: "" };
  }

  #tell(notice: string): void {
    byId("notice").textContent = notice;
  }

  #choose(op: string, wanted: DType): void {
    const { starters } = this.#offerOf(op)!;
    const kind = { op, dtype: wanted in starters ? wanted : Object.keys(starters)[0] as DType };
    const name = this.#edited.get(kindOf(kind)) ?? kindOf(kind);
    if (!this.#reopen(name)) this.#open(name, this.#starter(kind));
  }

  /** Opens a stored draft, if there is one of that name for an operation that this page has. */
  #reopen(name: string): boolean {
    const draft = this.#drafts.read(name);
    if (!draft || !this.#offerOf(draft.op)?.starters[draft.dtype]) return false;
    this.#open(name, draft);
    return true;
  }

  /** Opens a new draft, and leaves the present one as it is. */
  #start(name: string, draft: Draft): void {
    this.#open(this.#drafts.freeName(name), draft);
    this.#save();
  }

  #open(name: string, draft: Draft): void {
    const left = this.#name !== name && [...this.#edited.values()].includes(this.#name);
    this.#tell(left ? `What you typed is kept under Draft, as “${this.#name}”.` : "");
    const { starters, axes } = this.#offerOf(draft.op)!;
    [this.#name, this.#draft, this.#judged] = [name, draft, undefined];
    for (const store of LAST_OPEN) store.set("slot", name);
    fill(byId("dtype"), Object.keys(starters).map((dtype) => box("option", "", dtype)));
    for (const id of ["op", "dtype", ...SETTINGS] as const) input(id).value = draft[id];
    const isOwn = draft.op === OWN;
    [byId("own").hidden, byId("dtype").parentElement!.hidden] = [!isOwn, isOwn];
    byId("shape").previousElementSibling!.textContent = isOwn ? "Sizes" : "Shape";
    input("shape").placeholder = isOwn ? OWN_SIZES : `several, or ${axes?.join("x") ?? "64x64"}`;
    // The form leaves a focused field alone, and this one is of the last draft.
    fill(byId("own"));
    this.#editor.open(draft.code);
    byId("verdict").innerHTML = this.#introduction;
    this.#refresh();
  }

  #edit(draft: Draft): void {
    this.#draft = draft;
    this.#save();
    this.#refresh();
  }

  #save(): void {
    const name = this.#drafts.save(this.#name, this.#draft);
    if (name !== this.#name) {
      this.#tell(`Another tab has changed “${this.#name}”, so this one goes on as “${name}”.`);
    }
    if (this.#drafts.hasUnstored) {
      this.#tell("The browser will not store this draft. Download it before you close the tab.");
    }
    this.#edited.set(kindOf(this.#draft), this.#name = name);
    for (const store of LAST_OPEN) store.set("slot", name);
    this.#listDrafts();
  }

  #listDrafts(): void {
    const names = [...new Set([...this.#drafts.names, this.#name])].sort();
    fill(byId("drafts"), names.map((value) => element("option", { value }, value)));
    input("drafts").value = this.#name;
  }

  /** Brings all that depends on the draft up to date. */
  #refresh(): void {
    const draft = this.#draft;
    const shader = draft.op === OWN ? ownShaderOf(draft) : undefined;
    if (draft.op === OWN) this.#form.show(draft, shader);
    input("workgroups").placeholder = !draft.perThread.trim() && shader?.workgroups || "automatic";
    byId("obstacle").textContent = this.#device && obstacleTo(draft.code, this.#device) || "";
    fill(byId("handover"));
    this.#listDrafts();
    this.#markStale();
  }

  #markStale(): void {
    const isStale = this.#judged && JSON.stringify(this.#judged) !== JSON.stringify(this.#draft);
    byId("verdict").classList.toggle("stale", Boolean(isStale));
    const headline = byId("verdict").querySelector(".headline");
    if (!isStale || !headline) return;
    [headline.className, headline.textContent] = ["headline", "Edited since the last run"];
  }

  async #followLink(): Promise<void> {
    try {
      const linked = await draftIn(location.hash);
      if (!linked) return;
      if (!this.#offerOf(linked.op)?.starters[linked.dtype]) {
        throw new Error(`This page has no ${linked.op} in ${linked.dtype}.`);
      }
      const draft = { ...linked, isForeign: linked.fields?.js !== undefined || undefined };
      const name = this.#drafts.save(this.#drafts.freeName("link"), draft);
      this.#open(name, draft);
      this.#tell("This shader came from a link. Nothing runs until you press Run.");
      // A reload must not undo the reader's edits.
      history.replaceState(history.state, "", "#workbench");
    } catch (error) {
      this.#tell((error as Error).message);
    }
    byId("workbench").scrollIntoView();
  }

  async #run(): Promise<void> {
    if (!this.#tasks.isReady) return;
    const draft = this.#judged = this.#draft;
    const isOwn = draft.op === OWN;
    const show = (...content: Content[]): void => {
      if (this.#judged !== draft) return;
      fill(byId("verdict"), content);
      this.#markStale();
    };
    show(box("p", "headline", "Running…"));
    this.#editor.mark([]);
    const onRun: OnRun = (soFar, isOver) => {
      show(verdictView(inWorkbenchTerms(soFar, isOwn)));
      this.#onRun(inWorkbenchTerms(soFar, isOwn), isOver);
    };
    const attempt = async (): Promise<Ending> =>
      await this.#tasks.run({ kind: "workbench", suite: suiteOf(draft) }, onRun);
    const ending = await attempt().catch((failure: Failure): Ending => ({ failure }));
    const run = ending.run?.results.length ? inWorkbenchTerms(ending.run, isOwn) : undefined;
    const failure = ending.failure &&
      { ...ending.failure, message: withFieldNames(ending.failure.message, isOwn) };
    const obstacle = this.#device && obstacleTo(draft.code, this.#device);
    // Only the form can say what a variable of another name holds.
    const needsForm = !isOwn && /--(bind|set|entry)\b/.test(ending.failure?.message ?? "");
    show(
      failure
        ? failureView(failure, obstacle)
        : (!run || run.interrupted) && box("p", "headline", "Stopped"),
      needsForm && element("button", { id: "as-own", class: "button" }, "Describe it in a form"),
      run && verdictView(run),
    );
    byId("as-own")?.addEventListener("click", () => {
      const own = { ...this.#starter({ op: OWN, dtype: "f32" }), code: this.#draft.code };
      this.#start(kindOf(own), own);
    });
    // Lines that have since been edited are no longer the ones that were judged.
    if (this.#draft.code !== draft.code) return;
    const findings = (run?.results ?? []).flatMap(findingsOf);
    const marks = [
      ...failure ? [{ ...failure, severity: "error" as const }] : [],
      ...Array.from(Map.groupBy(findings, faultKey).values(), ([first]) => first),
    ];
    this.#editor.mark(marks.filter(({ file }) => file === SHADER_FILE));
  }
}
