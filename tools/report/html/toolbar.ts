import { box, element, type Markup } from "./markup.ts";

/** The search box and the filter, which `enhance` reveals and brings to life. */
export const TOOLBAR: Markup = element(
  "div",
  { class: "toolbar", role: "search", hidden: true },
  element("input", {
    type: "search",
    autocomplete: "off",
    placeholder: "Search, as in: gelu f16",
    "aria-label": "Search the results",
  }),
  box("label", "", element("input", { type: "checkbox", autocomplete: "off" }), "Failures only"),
  element("span", { class: "note", role: "status" }),
);
