/** Markup that is safe to put on a page. Plain strings are always escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

/** What an element may hold. `false` and `undefined` leave nothing. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

/** Content as HTML. */
export function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === false || content === undefined) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Those that are `false`, empty or `undefined` are left out. */
type HtmlAttributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** An element, from its name and classes as in `p.note`, then any attributes, and its content. */
export function tag(selector: string, ...rest: Content[] | [HtmlAttributes, ...Content[]]): Markup {
  const [name, ...classes] = selector.split(".").filter(Boolean);
  const given = rest[0]?.constructor === Object ? rest.shift() as HtmlAttributes : {};
  const attributes: HtmlAttributes = { class: classes.join(" "), ...given };
  const written = Object.entries(attributes)
    .filter(([, value]) => value || value === 0)
    .map(([key, value]) => value === true ? ` ${key}` : ` ${key}="${sourceOf(value)}"`);
  const closing = name === "input" ? "" : `${sourceOf(rest as Content)}</${name}>`;
  return new Markup(`<${name}${written.join("")}>${closing}`);
}
