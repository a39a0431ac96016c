import * as v from "valibot";
import { box, element } from "../../report/html/markup.ts";
import { byId, fill } from "./dom.ts";
import { DRAFT, type Draft, OWN } from "./draft.ts";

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
  return `#shader=${draft.op === OWN ? 2 : 1}.${
    bytes.toBase64({ alphabet: "base64url", omitPadding: true })
  }`;
}

async function inflated(packed: string): Promise<string> {
  let length = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      if ((length += chunk.length) > MOST_BYTES) throw new RangeError("too long");
      output.enqueue(chunk);
    },
  });
  const stream = new Blob([Uint8Array.fromBase64(packed, { alphabet: "base64url" })]).stream();
  return await new Response(
    stream.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded),
  ).text();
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
  fill(byId("handover"), element("input", attributes), isLocal && box("p", "warning", advice));
  byId<HTMLInputElement>("link").select();
  // Where the browser refuses, the link is selected for copying by hand.
  await navigator.clipboard?.writeText(href).catch(() => {});
}
