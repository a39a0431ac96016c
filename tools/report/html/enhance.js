// @ts-check
/// <reference lib="dom" />

/**
 * Searching, sorting and details on a tap. It is plain JavaScript with no imports, so that a
 * report can carry it as it is.
 *
 * @module
 */

const TOOLBAR = `<div class="toolbar" role="search">
  <input type="search" autocomplete="off" placeholder="Search, as in: gelu f16"
    aria-label="Search the results">
  <label><input type="checkbox" autocomplete="off">Failures only</label>
  <span class="note" role="status"></span>
</div>`;

/** The units that a cell may have, by the factor between one and the next. */
const UNITS = /** @type {[number, string[]][]} */ ([
  [1000, ["µs", "ms", "s"]],
  [1000, ["k", "M", "G", "T"]],
  [1024, ["KiB", "MiB", "GiB", "TiB"]],
]);

/** @type {(parent: ParentNode, selector: string) => HTMLElement[]} */
const all = (parent, selector) => Array.from(parent.querySelectorAll(selector));

/**
 * The value of a cell such as `≈1.20 ms ±3%`, or NaN.
 * @param {string} text
 */
function valueOf(text) {
  const [, number, unit] = /^[≈\s]*([\d.]+(?:e[-+]?\d+)?)\s?(\S*)/.exec(text) ?? [];
  return UNITS.reduce((value, [step, units]) => value * step ** (units.indexOf(unit) + 1), +number);
}

/** @param {HTMLTableCellElement} heading @param {boolean} descending */
function sortTable(heading, descending) {
  const table = /** @type {HTMLTableElement} */ (heading.closest("table"));
  all(table, "th").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const isNumeric = heading.matches(".number");
  const rows = Array.from(table.tBodies[0].rows, (row) => {
    const { textContent: text, dataset: { rank } } = row.cells[heading.cellIndex];
    return { row, text, value: isNumeric ? valueOf(text) : Number(rank) };
  });
  // Cells with no number or rank go last in either direction.
  rows.sort((left, right) =>
    Number(isNaN(left.value)) - Number(isNaN(right.value)) || (descending ? -1 : 1) *
      (left.value - right.value || left.text.localeCompare(right.text, "en", { numeric: true }))
  );
  table.tBodies[0].append(...rows.map(({ row }) => row));
}

/**
 * What names an element's card from one drawing of the view to the next, when its counts differ.
 * @param {Element} element
 */
function keyOf(element) {
  const heading = element.closest(".card")?.querySelector("h3");
  const note = heading?.nextElementSibling?.textContent.replace(/\d+ \w+/g, "");
  return [element.closest("section")?.id, heading?.textContent, note].join();
}

/**
 * Text as words between spaces. The sizes in `64x128` are words too.
 * @param {string} text
 */
function wordsIn(text) {
  return ` ${text.toLowerCase().replace(/[^\p{L}\d]+|(?<=\d)x(?=\d)/gu, " ").trim()} `;
}

/**
 * The words of each thing that a search may hide, with those of its headings but for files' names.
 * @param {HTMLElement} view
 */
function indexOf(view) {
  /** @type {string[]} */
  const files = JSON.parse(all(view, "nav")[0]?.dataset.files ?? "[]");
  files.sort((left, right) => right.length - left.length);
  /** @param {Node | null} node */
  const textOf = (node) => {
    const text = node?.textContent ?? "";
    const mayNameFiles = node instanceof Element && node.matches("h3, .note, header");
    return mayNameFiles ? files.reduce((rest, file) => rest.replaceAll(file, ""), text) : text;
  };
  return new Map(
    all(view, ".card").flatMap((card) => {
      const heading = all(card, ":scope > :is(header, summary) > *").map(textOf);
      const items = all(card, ".item");
      return (items.length > 0 ? items : [card]).map((item) => {
        const group = item.closest(".group")?.firstChild?.textContent;
        const own = all(item, ".kernel > summary > *, .listing li > *").map(textOf);
        own.push(...Array.from(item.childNodes, textOf));
        return [item, wordsIn([...heading, group, ...own].join(" "))];
      });
    }),
  );
}

/**
 * Hides what lacks one of the query's words, and says how much is left. A word that is nowhere whole
 * may be half typed, and matches the start of others.
 * @param {HTMLElement} view @param {Map<HTMLElement, string>} index
 * @param {string} query @param {boolean} failuresOnly
 */
function filter(view, index, query, failuresOnly) {
  const texts = [...index.values()];
  const words = query.split(/\s+/).map(wordsIn).filter((word) => word.trim())
    .map((word) => texts.some((text) => text.includes(word)) ? word : word.trimEnd());
  const isActive = words.length > 0 || failuresOnly;
  for (const [item, text] of index) {
    item.hidden = !words.every((word) => text.includes(word)) ||
      failuresOnly && !item.matches(".fail, .problem:not(.passed), :has(td.fail, summary .fail)");
  }
  for (const card of all(view, ".card")) {
    const items = all(card, ".item");
    if (items.length > 0) card.hidden = items.every((item) => item.hidden);
    if (isActive && items.length > 0 && card instanceof HTMLDetailsElement) card.open = true;
  }
  for (const group of all(view, "section, .group")) {
    group.hidden = !group.querySelector(
      group.matches("section") ? ".card:not([hidden])" : ".item:not([hidden])",
    );
  }
  const shown = [...index.keys()].filter((item) => !item.hidden).length;
  if (!isActive) return "";
  return shown === 0 ? "Nothing matches." : `${shown} of ${index.size} shown`;
}

/**
 * Headings stay in sight only in a box that scrolls up and down with them, or does not scroll at
 * all. So a table's box scrolls only if the table is too wide.
 * @param {HTMLElement} view
 */
function pinHeadings(view) {
  const boxes = all(view, ".scroll");
  const fits = boxes.map((box) => all(box, "table")[0].offsetWidth <= box.offsetWidth);
  boxes.forEach((box, at) => box.classList.toggle("fits", fits[at]));
}

/**
 * Shows the start of a long list, over a button for the rest.
 * @param {HTMLElement} list @param {boolean} isWhole
 */
function clip(list, isWhole) {
  const most = Number(list.dataset.clip);
  const items = all(list, ":scope > :not([hidden])");
  const isLong = items.length > 1.25 * most;
  items.forEach((item, index) =>
    item.classList.toggle("clipped", isLong && !isWhole && index >= most)
  );
  const anchor = list.closest(".scroll") ?? list;
  const old = anchor.nextElementSibling?.matches(".more") ? anchor.nextElementSibling : undefined;
  if (!isLong) return old?.remove();
  const button = old ?? Object.assign(document.createElement("button"), { className: "more" });
  button.textContent = isWhole ? "Show fewer" : `Show all ${items.length}`;
  if (!old) anchor.after(button);
}

/** A tooltip appears only under a mouse, so this shows its text on a tap or on focus. */
function showDetailsOnTap() {
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  tip.role = "status";
  document.body.append(tip);
  /** @param {Event} event */
  const show = ({ target }) => {
    const owner = /** @type {Element} */ (target).closest?.("circle, [title]");
    tip.textContent = owner?.getAttribute("title") ?? owner?.textContent ?? "";
    tip.hidden = !owner || !tip.textContent;
    if (!owner) return;
    const { left, bottom } = owner.getBoundingClientRect();
    tip.style.left = "0";
    const furthest = document.documentElement.clientWidth - tip.offsetWidth - 8;
    tip.style.left = `${Math.max(8, Math.min(left, furthest))}px`;
    tip.style.top = `${bottom + scrollY + 6}px`;
  };
  document.addEventListener("click", show);
  document.addEventListener("focusin", show);
  addEventListener("resize", () => tip.hidden = true);
  document.addEventListener("keydown", ({ key }) => tip.hidden ||= key === "Escape");
}

/**
 * Puts a toolbar over a view, and makes both work. The function that it gives replaces the view's
 * HTML, and keeps what the reader had searched, sorted and unfolded.
 * @param {HTMLElement} view
 * @returns {(html: string) => void}
 */
export function enhance(view) {
  view.insertAdjacentHTML("beforebegin", TOOLBAR);
  const [toolbar] = all(document, ".toolbar");
  const [search, failuresOnly] = toolbar.querySelectorAll("input");
  /** @type {Map<string, [column: number, descending: boolean]>} */
  const orders = new Map();
  const wholeLists = new Set();
  let index = indexOf(view);

  // Each entry of the history keeps its filter, so that Back and a reload restore it.
  const remember = () => history.replaceState([search.value, failuresOnly.checked], "");
  const recall = () => {
    if (!Array.isArray(history.state)) return remember();
    [search.value, failuresOnly.checked] = history.state;
  };
  const refresh = () => {
    const count = filter(view, index, search.value, failuresOnly.checked);
    all(toolbar, "[role=status]")[0].textContent = count;
    for (const list of all(view, "[data-clip]")) clip(list, wholeLists.has(keyOf(list)));
    toolbar.hidden = view.childElementCount === 0;
    pinHeadings(view);
  };
  toolbar.addEventListener("input", () => {
    remember();
    refresh();
    // What matches may lie far above.
    scrollBy(0, Math.min(0, view.getBoundingClientRect().top - toolbar.offsetHeight));
  });
  addEventListener("popstate", () => (recall(), refresh()));
  addEventListener("resize", () => pinHeadings(view));
  view.addEventListener("toggle", () => pinHeadings(view), true);
  addEventListener("beforeprint", () => {
    const closed = all(view, "details:not([open])");
    /** @param {boolean} open */
    const show = (open) => closed.forEach((fold) => fold.toggleAttribute("open", open));
    show(true);
    addEventListener("afterprint", () => show(false), { once: true });
  });
  view.addEventListener("click", ({ target }) => {
    const button = /** @type {Element} */ (target).closest("button");
    if (!button) return;
    const [key, heading] = [keyOf(button), button.closest("th")];
    if (heading) {
      const descending = heading.getAttribute("aria-sort") === "ascending";
      orders.set(key, [heading.cellIndex, descending]);
      sortTable(heading, descending);
    } else if (!wholeLists.delete(key)) wholeLists.add(key);
    refresh();
  });
  showDetailsOnTap();
  recall();
  refresh();

  return (html) => {
    const folds = new Map(all(view, "details.card").map((it) => [keyOf(it), it.matches("[open]")]));
    const focusable = "a, button, summary, [tabindex]";
    const focused = all(view, focusable).findIndex((it) => it === document.activeElement);
    view.innerHTML = html;
    index = indexOf(view);
    for (const fold of all(view, "details.card")) {
      fold.toggleAttribute("open", folds.get(keyOf(fold)) ?? fold.matches("[open]"));
    }
    for (const table of view.querySelectorAll("table")) {
      const [column = -1, descending = false] = orders.get(keyOf(table)) ?? [];
      if (table.rows[0].cells[column]) sortTable(table.rows[0].cells[column], descending);
    }
    refresh();
    all(view, focusable)[focused]?.focus({ preventScroll: true });
  };
}
