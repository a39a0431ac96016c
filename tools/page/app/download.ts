import { strToU8, zipSync } from "fflate";
import { box } from "../../report/html/markup.ts";
import { byId, fill, saveFile } from "./dom.ts";
import { type Draft, OWN } from "./draft.ts";
import { suiteOf } from "./draft_suite.ts";
import { ownShaderOf } from "./own_shader.ts";

function download(draft: Draft): void {
  const { name, texts, modules } = suiteOf(draft);
  const files = [...texts, ...modules].map(([path, text]) => [path, strToU8(text)]);
  saveFile("kgauge-suite.zip", zipSync(Object.fromEntries(files)) as Uint8Array<ArrayBuffer>);
  fill(byId("handover"), box("p", "note", `Unzip it, and run: kgauge try ${name}`));
}

/**
 * Downloads a draft as a suite for `kgauge try`. The command has no sandbox for a reference, so one
 * from a link goes in only if the user agrees. Throws if a field cannot be read.
 */
export function offerSuite(draft: Draft): void {
  if (draft.op === OWN && !ownShaderOf(draft)) {
    throw new Error("The shader's bindings cannot be read yet. Run shows why.");
  }
  if (suiteOf(draft).modules.length === 0 || !draft.isForeign) return download(draft);
  const buttons = ["Include it", "Leave it out"].map((label) => box("button", "button", label));
  const warning = "The JavaScript reference came from a link. kgauge try will run it as a " +
    "program with your permissions, so it could read and change your files. Include it only " +
    "if you have read it or trust its author.";
  fill(byId("handover"), box("p", "warning", warning), box("div", "buttons", buttons));
  const [include, leaveOut] = byId("handover").querySelectorAll("button");
  include.onclick = (): void => download(draft);
  leaveOut.onclick = (): void =>
    download({ ...draft, fields: { ...draft.fields, reference: "none" } });
  leaveOut.focus();
}
