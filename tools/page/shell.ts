import { box, type Content, element, type Markup } from "../report/html/markup.ts";
import { TOOLBAR } from "../report/html/toolbar.ts";

/** A button that needs the GPU, which stays off until there is one. */
function taskButton(id: string, className: string, ...content: Content[]): Markup {
  return element("button", { id, class: `task ${className}`, "aria-disabled": "true" }, content);
}

function button(id: string, label: string, hidden = false): Markup {
  return element("button", { id, class: "button", hidden }, label);
}

function field(label: string, tag: string, id: string, placeholder?: string): Markup {
  const attributes = { id, placeholder, autocomplete: "off", autocapitalize: "off" };
  return box("label", "field", box("span", "note", label), element(tag, attributes));
}

function measures(suiteName?: string): Markup {
  const tasks = [
    ...suiteName ? [["suite", "Run the suite", suiteName]] : [],
    ["selftest", "Run the self-test", "Do this GPU and its driver compute correctly?"],
    ["peaks", "Measure the peaks", "Bandwidths, arithmetic rates and overheads"],
    ["bench", "Time the kernels", "kgauge's own, each verified first"],
  ];
  const buttons = tasks.map(([kind, title, about]) =>
    taskButton(`run-${kind}`, "card", box("strong", "", title), box("span", "note", about))
  );
  return element(
    "section",
    { "aria-label": "Measure" },
    box("div", "tasks", buttons),
    element("p", { id: "outcome", role: "status" }),
  );
}

function workbench(): Markup {
  const settings = [
    field("Operation", "select", "op"),
    field("Type", "select", "dtype"),
    field("Shape", "input", "shape"),
    field("Workgroups", "input", "workgroups", "automatic"),
    field("Elements a thread", "input", "perThread", "1"),
    field("Draft", "select", "drafts"),
  ];
  const buttons = [
    taskButton("run-workbench", "button primary", "Run"),
    button("share", "Copy link"),
    button("suite", "Download suite"),
    button("reset", "New draft"),
    button("delete", "Delete draft"),
  ];
  const verdict = box(
    "p",
    "note",
    "Run (Ctrl+Enter) checks this shader against a reference, looks for races and accesses " +
      "out of bounds, and times it beside kgauge's kernel and the device's roof. For a shader " +
      "that is none of the operations, choose “my own shader”.",
  );
  return element(
    "section",
    { id: "workbench" },
    box("h2", "", "Workbench"),
    box(
      "div",
      "card",
      box("div", "settings", settings),
      element("p", { id: "notice", class: "warning", role: "status" }),
      element("p", { id: "obstacle", class: "warning", role: "status" }),
      box(
        "div",
        "panes",
        box(
          "div",
          "stack",
          element("div", { id: "editor" }),
          element("div", { id: "own", class: "stack", hidden: true }),
        ),
        box(
          "div",
          "side",
          box("div", "buttons", buttons),
          element("div", { id: "handover", class: "stack", role: "status" }),
          element("div", { id: "verdict", class: "stack", "aria-live": "polite" }, verdict),
        ),
      ),
    ),
  );
}

function results(): Markup {
  const picker = { id: "picker", type: "file", accept: ".json", multiple: true, hidden: true };
  return element(
    "section",
    { id: "results" },
    box("h2", "", "Results"),
    box("p", "about", "Nothing leaves this tab. Drop saved results here to see them beside yours."),
    box(
      "div",
      "buttons",
      button("download", "Download results", true),
      button("open", "Open files…"),
      button("sample", "Show a sample"),
      element("input", picker),
    ),
    element("p", { id: "refusal", class: "warning", role: "alert" }),
    element("ul", { id: "sources" }),
    TOOLBAR,
    box("div", "view"),
  );
}

function progress(): Markup {
  return element(
    "div",
    { id: "progress", class: "card", hidden: true },
    box("div", "", box("p", "note"), element("progress", { value: 0, "aria-label": "Progress" })),
    button("stop", "Stop"),
  );
}

/** The page before its script has run. */
export function shell(suiteName?: string): Content {
  return [
    box(
      "header",
      "",
      box("p", "brand", "kgauge · checks and times WebGPU kernels"),
      element("div", { id: "device" }, box("h1", "", "Looking for a GPU…")),
      box("noscript", "", box("p", "warning", "This page needs JavaScript.")),
    ),
    box("main", "", measures(suiteName), workbench(), results()),
    progress(),
  ];
}
