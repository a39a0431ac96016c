// The workbench's WGSL editor. Tab leaves it, so that it traps no keyboard.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, Prec, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { EditorView, gutter, GutterMarker, keymap } from "@codemirror/view";
import { wgsl } from "@iizukak/codemirror-lang-wgsl";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { Finding } from "../../../bench/results/results.ts";
import type { Content } from "../../report/html/markup.ts";
import { byId, fill } from "./dom.ts";

type Mark = Pick<Finding, "severity" | "message" | "line" | "column">;

/** The stylesheet's colours, which follow light and dark. */
const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  { tag: tags.keyword, color: "var(--series3)" },
  { tag: tags.typeName, color: "var(--pass)" },
  { tag: tags.literal, color: "var(--warn)" },
  { tag: [tags.attributeName, tags.meta], color: "var(--accent)" },
  { tag: tags.function(tags.variableName), color: "var(--accent)" },
]);

class MarginText extends GutterMarker {
  constructor(readonly content: Content) {
    super();
  }

  override toDOM(): Node {
    const holder = document.createElement("div");
    fill(holder, this.content);
    return holder;
  }
}

const SET_MARGIN = StateEffect.define<RangeSet<GutterMarker>>();

/** The right margin. What stands in it moves with its line. */
const MARGIN = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update: (markers, { effects, changes }) =>
    effects.find((it) => it.is(SET_MARGIN))?.value ?? markers.map(changes),
  provide: (field) =>
    gutter({ class: "margin", side: "after", markers: ({ state }) => state.field(field) }),
});

const view = new EditorView({ parent: byId("editor") });

/** Starts on another text, with no history and no marks. */
export function openText(doc: string, on: { change(text: string): void; run(): void }): void {
  const extensions = [
    basicSetup,
    wgsl(),
    syntaxHighlighting(COLOURS),
    lintGutter(),
    MARGIN,
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Shader" }),
    EditorView.updateListener.of((it) => it.docChanged && on.change(it.state.doc.toString())),
    Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => (on.run(), true) }])),
  ];
  view.setState(EditorState.create({ doc, extensions }));
}

/**
 * Underlines each mark from its column to the end of its line, and sets `margin` to the right of
 * the lines that it numbers. The first of all these is scrolled into view.
 */
export function markLines(marks: readonly Mark[], margin = new Map<number, Content>()): void {
  const { state, scrollDOM } = view;
  const diagnostics = marks.flatMap(({ severity: given, message, line, column }): Diagnostic[] => {
    if (!line || line > state.doc.lines) return [];
    const { from, to, text } = state.doc.line(line);
    const start = from + (column ? column - 1 : Math.max(text.search(/\S/), 0));
    const severity = given === "note" ? "info" : given;
    return [{ severity, message, from: Math.min(start, to), to }];
  });
  const markers = [...margin].filter(([line]) => line <= state.doc.lines)
    .map(([line, content]) => new MarginText(content).range(state.doc.line(line).from));
  const effects = SET_MARGIN.of(RangeSet.of(markers, true));
  view.dispatch(setDiagnostics(state, diagnostics), { effects });
  const [first] = [...diagnostics, ...markers];
  // Only the editor scrolls: the reader may be elsewhere on the page.
  if (first) scrollDOM.scrollTop = view.lineBlockAt(first.from).top - scrollDOM.clientHeight / 2;
}
