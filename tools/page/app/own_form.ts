// The form in which an author describes their own shader.

import { type Content, type Markup, tag } from "../../report/html/markup.ts";
import { byId, fill } from "./dom.ts";
import type { Draft } from "./draft.ts";
import { type BufferField, type OwnShader, ROLES } from "./own_shader.ts";

const REFERENCES = { none: "nowhere", js: "a JavaScript function", wgsl: "a simpler shader" };

const VARIATION = { none: "must be identical", allowed: "may differ within the tolerance" };

const SAMPLERS = Object.fromEntries(
  ["nearest", "linear"].flatMap((filter) =>
    ["clamp-to-edge", "repeat", "mirror-repeat"]
      .map((mode) => [`${filter},${mode}`, `${filter}, ${mode}`])
  ),
);

const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

function textField(label: string, name: string, value = "", placeholder?: string): Markup {
  return tag("label", tag("span", label), tag("input", { name, value, placeholder, ...VERBATIM }));
}

function choice(label: string, name: string, labels: Record<string, string>, chosen = ""): Markup {
  const options = Object.entries(labels)
    .map(([value, text]) => tag("option", { value, selected: value === chosen }, text));
  return tag("label", tag("span", label), tag("select", { name }, options));
}

function group(title: string, about: string, ...fields: Content[]): Markup {
  return tag("fieldset", tag("legend", title), tag("p.note", about), tag("div.settings", fields));
}

function bufferFields({ name, role, type, isWritable }: BufferField): Markup {
  const roles = isWritable ? ROLES : { input: ROLES.input };
  const size = role === "scratch"
    ? textField(`Bytes of ${name}`, `bytes ${name}`, type)
    : textField(`Type of ${name}`, `type ${name}`, type);
  return tag("div.buffer", choice(name, `role ${name}`, roles, role), size);
}

function referenceFields({ fields = {} }: Draft, grid = "automatic"): Content {
  const { reference } = fields;
  const placeholder = reference === "wgsl" &&
    "A shader with the same bindings, and simple enough to trust.";
  const attributes = { name: reference, rows: 9, placeholder, "aria-label": "Reference" };
  return [
    choice("Right answers come from", "reference", REFERENCES, reference),
    reference === "wgsl" &&
    textField("Its workgroups", "reference workgroups", fields["reference workgroups"], grid),
    textField("rtol", "rtol", fields.rtol, "by the type"),
    textField("atol", "atol", fields.atol, "by the answers' size"),
    choice("Two launches' outputs", "variation", VARIATION, fields.variation),
    // HTML drops the first line feed in a text area.
    (reference === "js" || reference === "wgsl") &&
    tag("textarea", { ...attributes, ...VERBATIM }, "\n", fields[reference]),
  ];
}

function formView(draft: Draft, shader: OwnShader): Content {
  const { entryPoints, entry, buffers, samplers, values, referenceWorkgroups } = shader;
  const entries = Object.fromEntries(entryPoints.map((name) => [name, name]));
  return [
    group(
      "Buffers",
      "A type such as f32[M,K] may use the names in Sizes. Inputs are random: floats from −1 to " +
        "1 and integers within 100 of zero, unless the type has a range, as in u32[N]:0..256.",
      entryPoints.length > 1 && choice("Entry point", "entry", entries, entry),
      buffers.map(bufferFields),
      samplers.map(([name, settings]) => choice(name, `sampler ${name}`, SAMPLERS, settings)),
    ),
    values.length > 0 && group(
      "Values",
      "Each is a number, a list, or an expression such as N/4. These start as guesses.",
      values.map(([name, value]) => textField(name, `value ${name}`, value, "its default")),
    ),
    group(
      "Reference",
      "With none, the shader is still checked for races and stray accesses, but not for its answers.",
      referenceFields(draft, referenceWorkgroups),
    ),
  ];
}

/** With no `shader`, it says why there is no form. A field that is being typed in is left be. */
export function showForm(draft: Draft, shader: OwnShader | undefined): void {
  const form = byId("own");
  const focused = form.querySelector<HTMLInputElement>(":focus");
  if (focused && !focused.matches("select")) return;
  const unreadable = "The form appears here when the shader's bindings can be read. Run shows " +
    "what the compiler makes of it.";
  fill(form, shader ? formView(draft, shader) : tag("p.note", unreadable));
  [...form.querySelectorAll("select")].find(({ name }) => name === focused?.name)?.focus();
}
