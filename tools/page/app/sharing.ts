// The two ways to hand a draft to someone else: as a link, and as a suite for `kgauge try`.

import { strToU8, zipSync } from "fflate";
import * as v from "valibot";
import { tag } from "../../report/html/markup.ts";
import { byId, fill, saveFile } from "./dom.ts";
import { DRAFT, type Draft, OWN } from "./draft.ts";
import { suiteOf } from "./draft_suite.ts";
import { ownShaderOf } from "./own_shader.ts";

/** Version 2 adds the author's own shader. Other links stay at 1, so that older pages open them. */
const NEWEST_VERSION = 2;
const FRAGMENT = /^#shader=(\d+)\.(.*)$/s;

/** A few bytes can inflate to gigabytes. */
export const MOST_BYTES = 2 ** 20;

/** A link's fragment that holds a draft: its version, then deflated JSON in base64url. */
export async function fragmentOf(draft: Draft): Promise<string> {
  const stream = new Blob([JSON.stringify(draft)]).stream()
    .pipeThrough(new CompressionStream("deflate"));
  const bytes = await new Response(stream).bytes();
  const packed = bytes.toBase64({ alphabet: "base64url", omitPadding: true });
  return `#shader=${draft.op === OWN ? 2 : 1}.${packed}`;
}

async function inflated(packed: string): Promise<string> {
  let length = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      if ((length += chunk.length) > MOST_BYTES) throw new RangeError("too long");
      output.enqueue(chunk);
    },
  });
  const stream = new Blob([Uint8Array.fromBase64(packed, { alphabet: "base64url" })]).stream()
    .pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
  return await new Response(stream).text();
}

/** The draft in a fragment, if it is that kind of fragment. Rejects if it cannot be read. */
export async function draftIn(fragment: string): Promise<Draft | undefined> {
  const [, version, packed] = FRAGMENT.exec(fragment) ?? [];
  if (version === undefined) return undefined;
  if (Number(version) > NEWEST_VERSION) throw new Error("This link was made by a newer kgauge.");
  try {
    return v.parse(DRAFT, JSON.parse(await inflated(packed)));
  } catch (cause) {
    throw new Error("This link is cut short or damaged, or holds over 1 MiB.", { cause });
  }
}

/** Shows a draft's link, and copies it. */
export async function offerLink(draft: Draft): Promise<void> {
  const { href, protocol, hostname } = new URL(await fragmentOf(draft), location.href);
  const isLocal = protocol === "file:" || /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  const advice = "This address works only on your machine. Anyone else needs a copy of this " +
    "page's HTML file too: they open it, and add the part of the link from #shader onwards to " +
    "its address. Or put the page on a web host, and copy the link from there.";
  const attributes = { id: "link", value: href, readonly: true, "aria-label": "Link" };
  fill(byId("handover"), tag("input", attributes), isLocal && tag("p.warning", advice));
  byId<HTMLInputElement>("link").select();
  // Where the browser refuses, the link is selected for copying by hand.
  await navigator.clipboard?.writeText(href).catch(() => {});
}

function download(draft: Draft): void {
  const { name, texts, modules } = suiteOf(draft);
  const files = [...texts, ...modules].map(([path, text]) => [path, strToU8(text)]);
  saveFile("kgauge-suite.zip", zipSync(Object.fromEntries(files)) as Uint8Array<ArrayBuffer>);
  fill(byId("handover"), tag("p.note", `Unzip it, and run: kgauge try ${name}`));
}

/**
 * Downloads a draft as a suite. The command has no sandbox for a reference, so one from a link goes
 * in only if the user agrees.
 */
export function offerSuite(draft: Draft): void {
  try {
    if (draft.op === OWN && !ownShaderOf(draft)) {
      throw new Error("The shader's bindings cannot be read yet. Run shows why.");
    }
    if (suiteOf(draft).modules.length === 0 || !draft.isForeign) return download(draft);
  } catch (error) {
    return fill(byId("handover"), tag("p.warning", (error as Error).message));
  }
  const buttons = ["Include it", "Leave it out"].map((label) => tag("button.button", label));
  const warning = "The JavaScript reference came from a link. kgauge try will run it as a " +
    "program with your permissions, so it could read and change your files. Include it only " +
    "if you have read it or trust its author.";
  fill(byId("handover"), tag("p.warning", warning), tag("div.row.buttons", buttons));
  const [include, leaveOut] = byId("handover").querySelectorAll("button");
  include.onclick = (): void => download(draft);
  leaveOut.onclick = (): void =>
    download({ ...draft, fields: { ...draft.fields, reference: "none" } });
  leaveOut.focus();
}
