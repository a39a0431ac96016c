// The workbench's settings and drafts. Nothing replaces a draft: new text starts another.

import type { DType } from "../../../kernels/runtime/mod.ts";
import { tag } from "../../report/html/markup.ts";
import type { WorkbenchOperation } from "../messages.ts";
import { byId, fill, storage } from "./dom.ts";
import { type Draft, DraftStore, OWN } from "./draft.ts";
import { openText } from "./editor.ts";
import histogram from "./histogram.wgsl" with { type: "text" };
import { showForm } from "./own_form.ts";
import { ownShaderOf, readShader, referenceOutline } from "./own_shader.ts";
import { PAGE } from "./page_data.ts";
import { draftIn, MOST_BYTES, offerLink, offerSuite } from "./sharing.ts";
import { clearVerdict, followDraft, runDraft } from "./verdict_panel.ts";

const SETTINGS = ["shape", "workgroups", "perThread"] as const;

const FIRST_OPERATION = "gelu";

const OWN_NAME = "my shader";

const OPERATIONS: readonly WorkbenchOperation[] = [
  { family: "your own", name: OWN, starters: { f32: histogram } },
  ...PAGE.operations,
];

/** A tab reopens its own last draft, and a new tab the last one of any. */
const LAST_OPEN = [storage("sessionStorage"), storage("localStorage")];

const input = byId<HTMLInputElement>;
const drafts = new DraftStore(storage("localStorage"));

/** For each operation and dtype, the name of the draft that this tab last edited. */
const edited = new Map<string, string>();

/** The draft that is open, and its name. */
let draft: Draft;
let draftName = "";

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

function operationOf(op: string): WorkbenchOperation | undefined {
  return OPERATIONS.find(({ name }) => name === op);
}

/** An operation's first shader, if this page has one in that dtype. */
function starterOf({ op, dtype }: Pick<Draft, "op" | "dtype">): Draft | undefined {
  const code = operationOf(op)?.starters[dtype];
  return code ? { op, dtype, code, shape: "", workgroups: "", perThread: "" } : undefined;
}

function tell(notice: string): void {
  byId("notice").textContent = notice;
}

function listDrafts(): void {
  const names = [...new Set([...drafts.names, draftName])].sort();
  fill(byId("drafts"), names.map((value) => tag("option", { value }, value)));
  input("drafts").value = draftName;
}

/** Brings all that depends on the draft up to date. */
function refresh(): void {
  const shader = draft.op === OWN ? ownShaderOf(draft) : undefined;
  if (draft.op === OWN) showForm(draft, shader);
  input("workgroups").placeholder = !draft.perThread.trim() && shader?.workgroups || "automatic";
  input("shape").placeholder = draft.op === OWN
    ? shader?.sizes ?? ""
    : `several, or ${operationOf(draft.op)!.axes?.join("x") ?? "64x64"}`;
  fill(byId("handover"));
  listDrafts();
  followDraft(draft);
}

function save(): void {
  const name = drafts.save(draftName, draft);
  if (name !== draftName) {
    tell(`Another tab has changed “${draftName}”, so this one goes on as “${name}”.`);
  }
  if (drafts.hasUnstored) {
    tell("The browser will not store this draft. Download it before you close the tab.");
  }
  edited.set(kindOf(draft), draftName = name);
  for (const store of LAST_OPEN) store.set("slot", name);
  listDrafts();
}

function edit(changes: Partial<Draft>): void {
  draft = { ...draft, ...changes };
  save();
  refresh();
}

function openDraft(name: string, next: Draft): void {
  const isLeft = draftName !== name && [...edited.values()].includes(draftName);
  tell(isLeft ? `What you typed is kept under Draft, as “${draftName}”.` : "");
  [draftName, draft] = [name, next];
  for (const store of LAST_OPEN) store.set("slot", name);
  fill(byId("dtype"), Object.keys(operationOf(draft.op)!.starters).map((it) => tag("option", it)));
  for (const id of ["op", "dtype", ...SETTINGS] as const) input(id).value = draft[id];
  const isOwn = draft.op === OWN;
  [byId("own").hidden, byId("dtype").parentElement!.hidden] = [!isOwn, isOwn];
  byId("shape").previousElementSibling!.textContent = isOwn ? "Sizes" : "Shape";
  // The form leaves a focused field alone, and this one is of the last draft.
  fill(byId("own"));
  openText(draft.code, { change: (code) => edit({ code }), run: runDraft });
  clearVerdict();
  refresh();
}

/** Opens a stored draft, if there is one of that name for an operation that this page has. */
function reopen(name: string): boolean {
  const stored = drafts.read(name);
  if (!stored || !starterOf(stored)) return false;
  openDraft(name, stored);
  return true;
}

function choose(op: string, wanted: DType): void {
  const { starters } = operationOf(op)!;
  const kind = { op, dtype: wanted in starters ? wanted : Object.keys(starters)[0] as DType };
  const name = edited.get(kindOf(kind)) ?? kindOf(kind);
  if (!reopen(name)) openDraft(name, starterOf(kind)!);
}

/** Opens a new draft, and leaves the present one as it is. */
function start(name: string, next: Draft): void {
  openDraft(drafts.freeName(name), next);
  save();
}

function startOwn(code = draft.code, name = OWN_NAME): void {
  start(name, { ...starterOf({ op: OWN, dtype: "f32" })!, code });
}

/** Opens a shader's file as a new draft: with the present settings, if its bindings fit them. */
export async function openShader(file: File): Promise<void> {
  const code = file.size > MOST_BYTES ? "\0" : await file.text();
  if (code.includes("\0")) return tell(`${file.name} must be UTF-8 text of at most 1 MiB.`);
  if (bindsMore(code, draft.code)) startOwn(code, file.name);
  else start(file.name, { ...draft, code });
}

async function followLink(): Promise<void> {
  try {
    const linked = await draftIn(location.hash);
    if (!linked) return;
    if (!starterOf(linked)) throw new Error(`This page has no ${linked.op} in ${linked.dtype}.`);
    const next = { ...linked, isForeign: linked.fields?.js !== undefined || undefined };
    openDraft(drafts.save(drafts.freeName("link"), next), next);
    tell("This shader came from a link. Nothing runs until you press Run.");
    // A reload must not undo the reader's edits.
    history.replaceState(history.state, "", "#workbench");
  } catch (error) {
    tell((error as Error).message);
  }
  byId("workbench").scrollIntoView();
}

function listenToFields(): void {
  byId("op").onchange = byId("dtype").onchange = (): void => {
    const op = input("op").value;
    // It was pasted over an operation's starter, and is what its author means by their own.
    if (op === OWN && bindsMore(draft.code, starterOf(draft)!.code)) startOwn();
    else choose(op, input("dtype").value as DType);
  };
  byId("drafts").onchange = (): void => {
    if (!reopen(input("drafts").value)) tell("This page cannot open that draft.");
  };
  for (const id of SETTINGS) byId(id).oninput = (): void => edit({ [id]: input(id).value });
  byId("own").oninput = ({ target }): void => {
    const { name, value } = target as HTMLInputElement;
    const [fields, shader] = [{ ...draft.fields, [name]: value }, ownShaderOf(draft)];
    if (fields.reference === "js" && shader) fields.js ??= referenceOutline(shader);
    edit({ fields });
  };
}

/** What each of the workbench's buttons does, by its id. */
const BUTTONS: Readonly<Record<string, () => void>> = {
  "run-workbench": () => runDraft(),
  "sanitize-all": () => runDraft("full"),
  "as-own": () => startOwn(),
  "share": () => offerLink(draft),
  "suite": () => offerSuite(draft),
  "reset": () => start(kindOf(draft), starterOf(draft)!),
  delete(): void {
    if (!confirm(`Delete the draft “${draftName}”?`)) return;
    drafts.remove(draftName);
    edited.delete(kindOf(draft));
    choose(draft.op, draft.dtype);
  },
};

export function startWorkbench(): void {
  const groups = [...Map.groupBy(OPERATIONS, ({ family }) => family)].map(([label, members]) => {
    const options = members
      .map(({ name }) => tag("option", { value: name }, name === OWN ? "my own shader" : name));
    return tag("optgroup", { label }, options);
  });
  fill(byId("op"), groups);
  listenToFields();
  byId("workbench").onclick = ({ target }): void => BUTTONS[(target as Element).id]?.();
  addEventListener("hashchange", followLink);
  addEventListener("storage", () => {
    // Another tab is changing what was typed here, so this tab keeps a copy.
    if (edited.get(kindOf(draft)) === draftName && drafts.isTaken(draftName)) save();
    listDrafts();
  });
  addEventListener("beforeunload", (event) => drafts.hasUnstored && event.preventDefault());
  if (!LAST_OPEN.some((store) => reopen(String(store.get("slot"))))) choose(FIRST_OPERATION, "f32");
  followLink();
}
