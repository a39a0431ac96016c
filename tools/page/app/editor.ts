import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import {
  EditorState,
  type Extension,
  Prec,
  RangeSet,
  StateEffect,
  StateField,
} from "@codemirror/state";
import { EditorView, gutter, GutterMarker, keymap } from "@codemirror/view";
import { wgsl } from "@iizukak/codemirror-lang-wgsl";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { Content } from "../../report/html/markup.ts";
import { fill } from "./dom.ts";

/** A message about a place in the shader. Lines and columns count from 1. */
export interface Mark {
  severity: "error" | "warning" | "note";
  message: string;
  line?: number;
  column?: number;
}

/** The stylesheet's colours, which follow light and dark. */
const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  { tag: tags.keyword, color: "var(--series3)" },
  { tag: tags.typeName, color: "var(--pass)" },
  { tag: tags.literal, color: "var(--warn)" },
  {
    tag: [tags.attributeName, tags.meta, tags.function(tags.variableName)],
    color: "var(--accent)",
  },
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

/** A WGSL editor. Tab leaves it, so that it traps no keyboard. */
export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: Element, on: { change(): void; run(): void }) {
    this.#extensions = [
      basicSetup,
      wgsl(),
      syntaxHighlighting(COLOURS),
      lintGutter(),
      MARGIN,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Shader" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && on.change()),
      Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => (on.run(), true) }])),
    ];
    this.#view = new EditorView({ parent });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts on another text, with no history and no marks. */
  open(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  /**
   * Underlines each mark from its column to the end of its line, and sets `margin` to the right of
   * the lines that it numbers. The first of all these is scrolled into view.
   */
  mark(marks: readonly Mark[], margin: ReadonlyMap<number, Content> = new Map()): void {
    const { state } = this.#view;
    const diagnostics = marks.flatMap(({ severity, message, line, column }): Diagnostic[] => {
      if (!line || line > state.doc.lines) return [];
      const { from, to, text } = state.doc.line(line);
      const start = from + (column ? column - 1 : Math.max(text.search(/\S/), 0));
      return [{
        severity: severity === "note" ? "info" : severity,
        message,
        from: Math.min(start, to),
        to,
      }];
    });
    const markers = [...margin].filter(([line]) => line <= state.doc.lines)
      .map(([line, content]) => new MarginText(content).range(state.doc.line(line).from));
    this.#view.dispatch(setDiagnostics(state, diagnostics), {
      effects: SET_MARGIN.of(RangeSet.of(markers, true)),
    });
    const [first] = [...diagnostics, ...markers];
    if (!first) return;
    // Only the editor scrolls: the reader may be elsewhere on the page.
    const { scrollDOM } = this.#view;
    const { top } = this.#view.lineBlockAt(first.from);
    scrollDOM.scrollTop = top - scrollDOM.clientHeight / 2;
  }
}
