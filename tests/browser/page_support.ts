import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { kgauge } from "../support/cli.ts";
import type { Tab } from "./browsers.ts";

/** Runs `kgauge page`. */
export async function writePage(folder: { path: string }, ...args: string[]) {
  const path = `${folder.path}/kgauge.html`;
  const { code, stderr } = await kgauge(["page", ...args, "-o", path]);
  assert.equal(code, 0, stderr);
  return { path, url: pathToFileURL(path).href };
}

/** Serves a page at every path on the loopback address, and records the paths asked for. */
export function serve(html: string) {
  const headers = { "content-type": "text/html" };
  const paths: string[] = [];
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => (paths.push(new URL(url).pathname), new Response(html, { headers })),
  );
  return Object.assign(server, { paths, url: `http://127.0.0.1:${server.addr.port}/` });
}

export function press({ page }: Tab, task: string) {
  return page.locator(`#run-${task}[aria-disabled=false]`).click();
}

/** What a button saves. The download is caught, so that no browser's own dialog is needed. */
export async function savedBy({ page }: Tab, button: string) {
  const bytes = await page.$eval(button, async (button) => {
    const blobs: Blob[] = [];
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => (blobs.push(blob as Blob), "#results");
    HTMLAnchorElement.prototype.click = () => {};
    (button as HTMLElement).click();
    URL.createObjectURL = create;
    return [...new Uint8Array(await blobs[0].arrayBuffer())];
  });
  return Uint8Array.from(bytes);
}

export function drop({ page }: Tab, name: string, text: string) {
  return page.evaluate(
    (name, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      const drop = Object.assign(new Event("drop", { bubbles: true }), { dataTransfer });
      document.querySelector(".cm-content")!.dispatchEvent(drop);
    },
    name,
    text,
  );
}

export function relu(statement: string) {
  return `@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
${statement}
}`;
}
