import { createHash } from "node:crypto";
import { InputError } from "../../../kernels/runtime/mod.ts";
import { assertOutput } from "../../files.ts";
import { inputFile, readBytes } from "../../formats/file_bytes.ts";
import { type Content, sourceOf, tag } from "./markup.ts";
import style from "./style.css" with { type: "text" };

/** What a self-contained page is made of. */
interface HtmlParts {
  title: string;
  body: Content;
  /** The one script that may run: a module. */
  script: string;
  /** Rules to follow the report's own. */
  moreStyle?: string;
  /** Sources that scripts may also come from. None may name a host. */
  scriptSources?: string;
}

/** A page that needs no other file. Its policy has the browser refuse every request. */
export function htmlFile({ title, body, script, moreStyle, scriptSources }: HtmlParts): string {
  // These sequences would end the element early, and HTML drops carriage returns before hashing.
  const code = script.replace(/<(?=\/script|!--)/gi, "\\x3C").replaceAll("\r\n", "\n");
  const hash = `'sha256-${createHash("sha256").update(code).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    "img-src data:",
    `script-src ${hash} ${scriptSources ?? ""}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return [
    "<!doctype html>",
    '<html lang="en">',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<link rel="icon" href="data:,">',
    tag("title", title).source,
    `<style>\n${style}${moreStyle ?? ""}</style>`,
    `<body>${sourceOf(body)}`,
    `<script type="module">${code}</script>`,
    "</body></html>\n",
  ].join("\n");
}

/** How every report and page has begun, since the first. */
const OPENING =
  /^<!doctype html>\s+<html lang="en">.*<link rel="icon" href="data:,">\s+<title>kgauge[:<]/s;

const OPENING_BYTES = 1024;

/** Fails unless a report or a page may be written at `path`. */
export async function assertWebPageOutput(path: string, reads: readonly string[]): Promise<void> {
  if (/\.(json|toml|wgsl)$/i.test(path)) {
    throw new InputError(`-o writes a web page, so name it such as kgauge.html, not ${path}`);
  }
  await assertOutput(path, reads, async () => {
    const file = await inputFile(path);
    const opening = await readBytes(file, 0, Math.min(file.size, OPENING_BYTES));
    if (OPENING.test(new TextDecoder().decode(opening))) return;
    return "it holds something other than a page of kgauge's";
  });
}
