import { type Content, sourceOf } from "../../report/html/markup.ts";
import type { Store } from "./draft.ts";

export function byId<E extends HTMLElement = HTMLElement>(id: string): E {
  return document.getElementById(id) as E;
}

/** Replaces what an element holds. */
export function fill(target: Element, ...content: Content[]): void {
  target.innerHTML = sourceOf(content);
}

/** Has the browser download a file. */
export function saveFile(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { download: name, href }).click();
}

/** A store that keeps nothing where the browser forbids it or it is full. The page works on. */
export function storage(kind: "localStorage" | "sessionStorage"): Store {
  const attempt = <T>(use: (store: Storage) => T): T | undefined => {
    try {
      return use(globalThis[kind]);
    } catch {
      return undefined;
    }
  };
  // The number is the version of all that the page stores.
  const prefix = "kgauge.1.";
  return {
    get: (key) => attempt((store) => JSON.parse(store.getItem(prefix + key)!) ?? undefined),
    keys: () =>
      (attempt(Object.keys) ?? []).flatMap((key) =>
        key.startsWith(prefix) ? key.slice(prefix.length) : []
      ),
    set: (key, value) =>
      attempt((store) => {
        if (value === undefined) store.removeItem(prefix + key);
        else store.setItem(prefix + key, JSON.stringify(value));
        return true;
      }) ?? false,
  };
}
