import type { DType } from "../../../kernels/runtime/mod.ts";
import { box, type Content, element } from "../../report/html/markup.ts";
import type { DeviceDescription, WorkbenchOperation } from "../messages.ts";
import { byId, fill, storage } from "./dom.ts";
import { offerSuite } from "./download.ts";
import { type Draft, OWN } from "./draft.ts";
import { DraftStore } from "./draft_store.ts";
import { Editor } from "./editor.ts";
import histogram from "./histogram.wgsl" with { type: "text" };
import { draftIn, MOST_BYTES, offerLink } from "./link.ts";
import { OwnForm } from "./own_form.ts";
import { ownShaderOf } from "./own_shader.ts";
import { readShader } from "./read_shader.ts";
import type { OnRun, Tasks } from "./tasks.ts";
import { VerdictPanel } from "./verdict_panel.ts";

const SETTINGS = ["shape", "workgroups", "perThread"] as const;

const FIRST_OPERATION = "gelu";

const OWN_NAME = "my shader";

const OWN_OPERATION: WorkbenchOperation = {
  family: "your own",
  name: OWN,
  starters: { f32: histogram },
};

/** A tab reopens its own last draft, and a new tab the last one of any. */
const LAST_OPEN = [storage("sessionStorage"), storage("localStorage")];

const input = byId<HTMLInputElement>;

function kindOf({ op, dtype }: Pick<Draft, "op" | "dtype">): string {
  return op === OWN ? OWN_NAME : `${op}/${dtype}`;
}

/** Whether a shader binds a buffer or a texture that another does not, by their names. */
function bindsMore(code: string, other: string): boolean {
  const [own, known] = [code, other].map((it) =>
    readShader(it)?.variables.filter(({ space }) => space !== "uniform").map(({ name }) => name)
  );
  return own?.some((name) => !known?.includes(name)) ?? false;
}

/** The editor, its settings and its verdict. Nothing replaces a draft: new text starts another. */
export class Workbench {
  readonly #operations: readonly WorkbenchOperation[];
  readonly #verdict: VerdictPanel;
  readonly #editor: Editor = new Editor(byId("editor"), {
    change: () => this.#edit({ ...this.#draft, code: this.#editor.text }),
    run: () => this.#verdict.run(),
  });
  readonly #form = new OwnForm((name, value) =>
    this.#edit(OwnForm.edited(this.#draft, ownShaderOf(this.#draft), name, value))
  );
  readonly #drafts = new DraftStore(storage("localStorage"));
  /** For each operation and dtype, the draft that this tab last edited. */
  readonly #edited = new Map<string, string>();
  #name = "";
  #draft!: Draft;

  constructor(operations: readonly WorkbenchOperation[], tasks: Tasks, onRun: OnRun) {
    this.#operations = [OWN_OPERATION, ...operations];
    this.#verdict = new VerdictPanel(this.#editor, tasks, onRun, () => this.#startOwn());
    const option = ({ name }: WorkbenchOperation): Content =>
      element("option", { value: name }, name === OWN ? "my own shader" : name);
    fill(
      byId("op"),
      Array.from(
        Map.groupBy(this.#operations, ({ family }) => family),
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
  set device(device: DeviceDescription | undefined) {
    this.#verdict.device = device;
    this.#verdict.follow(this.#draft);
  }

  /** Opens a shader's file as a new draft: with the present settings, if its bindings fit them. */
  async openFile(file: File): Promise<void> {
    const code = file.size > MOST_BYTES ? "\0" : await file.text();
    if (code.includes("\0")) return this.#tell(`${file.name} must be UTF-8 text of at most 1 MiB.`);
    if (bindsMore(code, this.#draft.code)) this.#startOwn(code, file.name);
    else this.#start(file.name, { ...this.#draft, code });
  }

  #listen(): void {
    byId("op").onchange = byId("dtype").onchange = (): void => {
      const [op, { code }] = [input("op").value, this.#draft];
      // It was pasted over an operation's starter, and is what its author means by their own.
      if (op === OWN && bindsMore(code, this.#starter(this.#draft).code)) this.#startOwn();
      else this.#choose(op, input("dtype").value as DType);
    };
    byId("drafts").onchange = (): void => {
      if (!this.#reopen(input("drafts").value)) this.#tell("This page cannot open that draft.");
    };
    for (const id of SETTINGS) {
      byId(id).oninput = (): void => this.#edit({ ...this.#draft, [id]: input(id).value });
    }
    byId("run-workbench").onclick = (): void => void this.#verdict.run();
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

  #operationOf(op: string): WorkbenchOperation | undefined {
    return this.#operations.find(({ name }) => name === op);
  }

  #starter({ op, dtype }: Pick<Draft, "op" | "dtype">): Draft {
    const code = this.#operationOf(op)!.starters[dtype]!;
    return { op, dtype, code, shape: "", workgroups: "", perThread: "" };
  }

  #tell(notice: string): void {
    byId("notice").textContent = notice;
  }

  #choose(op: string, wanted: DType): void {
    const { starters } = this.#operationOf(op)!;
    const kind = { op, dtype: wanted in starters ? wanted : Object.keys(starters)[0] as DType };
    const name = this.#edited.get(kindOf(kind)) ?? kindOf(kind);
    if (!this.#reopen(name)) this.#open(name, this.#starter(kind));
  }

  /** Opens a stored draft, if there is one of that name for an operation that this page has. */
  #reopen(name: string): boolean {
    const draft = this.#drafts.read(name);
    if (!draft || !this.#operationOf(draft.op)?.starters[draft.dtype]) return false;
    this.#open(name, draft);
    return true;
  }

  /** Opens a new draft, and leaves the present one as it is. */
  #start(name: string, draft: Draft): void {
    this.#open(this.#drafts.freeName(name), draft);
    this.#save();
  }

  #startOwn(code = this.#draft.code, name = OWN_NAME): void {
    this.#start(name, { ...this.#starter({ op: OWN, dtype: "f32" }), code });
  }

  #open(name: string, draft: Draft): void {
    const left = this.#name !== name && [...this.#edited.values()].includes(this.#name);
    this.#tell(left ? `What you typed is kept under Draft, as “${this.#name}”.` : "");
    const { starters } = this.#operationOf(draft.op)!;
    [this.#name, this.#draft] = [name, draft];
    for (const store of LAST_OPEN) store.set("slot", name);
    fill(byId("dtype"), Object.keys(starters).map((dtype) => box("option", "", dtype)));
    for (const id of ["op", "dtype", ...SETTINGS] as const) input(id).value = draft[id];
    const isOwn = draft.op === OWN;
    [byId("own").hidden, byId("dtype").parentElement!.hidden] = [!isOwn, isOwn];
    byId("shape").previousElementSibling!.textContent = isOwn ? "Sizes" : "Shape";
    // The form leaves a focused field alone, and this one is of the last draft.
    fill(byId("own"));
    this.#editor.open(draft.code);
    this.#verdict.clear();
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
    input("shape").placeholder = draft.op === OWN
      ? shader?.sizes ?? ""
      : `several, or ${this.#operationOf(draft.op)!.axes?.join("x") ?? "64x64"}`;
    fill(byId("handover"));
    this.#listDrafts();
    this.#verdict.follow(draft);
  }

  async #followLink(): Promise<void> {
    try {
      const linked = await draftIn(location.hash);
      if (!linked) return;
      if (!this.#operationOf(linked.op)?.starters[linked.dtype]) {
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
}
