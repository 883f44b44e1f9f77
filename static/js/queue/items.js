// The items on screen, and the cursor. An item is a row and a detail that share a `data-id`.
//
// Only the reviewer moves the cursor or takes a row away. News from the server adds rows at the
// end or greys them in place, so a key always lands on the item that was on screen.

const rows = document.getElementById("rows");
const details = document.getElementById("details");
let cursor = null;
let addressTimer;

const rowOf = (id) => rows.querySelector(`[data-id="${CSS.escape(id)}"]`);
const idsOf = (selector) => [...rows.querySelectorAll(selector)].map((row) => row.dataset.id);

export const detailOf = (id) => details.querySelector(`[data-id="${CSS.escape(id)}"]`);
export const titleOf = (id) => rowOf(id).querySelector(".row-title").textContent;
export const has = (id) => Boolean(rowOf(id));
export const stampOf = (id) => rowOf(id).dataset.stamp;
export const current = () => cursor;
/** Those that this page believes to be pending, including any whose verdict is on its way. */
export const pending = () => idsOf("li:not(.settled)");
export const visible = () => idsOf("li:not([hidden])");
export const selected = () => idsOf("li:not([hidden]):has(:checked)");
export const contested = () => idsOf("li[data-contested]");
export const uncompared = () => idsOf("li[data-uncompared]:not(.settled)");
export const unflagged = () => idsOf("li:not([hidden], .settled, [data-flagged])");

/** Returns a test of whether an item is still drawn as it is now. */
export function snapshot() {
  const drawn = new Set(rows.children);
  return (id) => drawn.has(rowOf(id));
}

/** What a verdict on the item covers: `first`, and then the other wordings that it shows. */
export function covered(id, first) {
  return [...new Set([first ?? id, id, ...rowOf(id).dataset.members.split(" ")])].join(" ").trim();
}

export function show(id, { focus = true } = {}) {
  if (cursor) mark(cursor, false);
  cursor = id ?? null;
  clearTimeout(addressTimer); // Safari throws if the address changes as fast as a held key repeats
  addressTimer = setTimeout(updateAddress, 200);
  if (!cursor) return;
  mark(cursor, true);
  rowOf(cursor).scrollIntoView({ block: "nearest" });
  if (focus) rowOf(cursor).querySelector("a").focus({ preventScroll: true });
}

export function move(step) {
  const ids = visible();
  show(ids[ids.indexOf(cursor) + step] ?? cursor);
}

export function select(id, on) {
  const box = rowOf(id).querySelector("input");
  box.checked = !box.disabled && (on ?? !box.checked);
  box.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Hide items whose verdict is on its way, sweep out the greyed ones, and move on. */
export function putAside(ids) {
  const before = visible();
  const settled = idsOf(".settled");
  for (const id of [...ids, ...settled]) {
    rowOf(id).hidden = true;
    select(id, false);
  }
  const left = visible();
  show(before.slice(before.indexOf(cursor)).find((id) => left.includes(id)) ?? left.at(-1));
  for (const id of settled) drop(id);
}

/** Undo `putAside`; with `html`, as the server has drawn the item anew. */
export function bringBack(id, html) {
  if (html) replace(...parse(html));
  rowOf(id).hidden = false;
  if (!cursor) show(id);
}

/**
 * Bring an item up to date, unless the reviewer has it selected or decided. The open one is drawn
 * again only for a rival or its first comparison, and never so that its verdict would cover more wordings.
 */
export function redraw(html) {
  const [row, detail] = parse(html);
  const { id } = row.dataset;
  if (!visible().includes(id) || selected().includes(id) || document.querySelector("dialog[open]")) return;
  const old = rowOf(id);
  const isNews = "contested" in row.dataset || old.matches("[data-contested], [data-uncompared]");
  if (id === cursor && !(isNews && row.dataset.members === old.dataset.members)) return;
  const hadFocus = old.contains(document.activeElement);
  for (const { dataset, checked } of detailOf(id).querySelectorAll("[data-rival]")) {
    detail.querySelector(`[data-rival="${dataset.rival}"]`)?.toggleAttribute("checked", checked);
  }
  replace(row, detail);
  if (hadFocus) row.querySelector("a").focus({ preventScroll: true });
}

/** Items whose verdict was undone return in front of the cursor. */
export function putBack(htmls, options) {
  const drawn = htmls.map(parse);
  for (const [row, detail] of drawn) {
    if (row.dataset.id === cursor) {
      replace(row, detail);
      continue;
    }
    remove(row.dataset.id);
    rows.insertBefore(row, cursor && rowOf(cursor));
    details.append(detail);
    htmx.process(detail);
  }
  if (drawn.length && (options.show || !cursor)) show(drawn[0][0].dataset.id);
}

export function remove(id) {
  if (id === cursor) putAside([id]);
  drop(id);
}

function drop(id) {
  rowOf(id)?.remove();
  detailOf(id)?.remove();
}

export function append(html) {
  const [row, detail] = parse(html);
  if (rowOf(row.dataset.id)?.matches(".settled")) replace(row, detail); // undone elsewhere
  if (has(row.dataset.id)) return;
  row.classList.add("arrived");
  rows.append(row);
  details.append(detail);
  htmx.process(detail);
  document.querySelector(".first-run")?.remove();
  if (!cursor) show(row.dataset.id, { focus: false });
}

/** Grey out an item that was decided somewhere else. */
export function settle(id, fate) {
  if (!visible().includes(id)) return;
  select(id, false);
  for (const part of [rowOf(id), detailOf(id)]) {
    part.classList.add("settled");
    Object.assign(part.querySelector("[data-fate]"), { textContent: fate, hidden: false });
    for (const control of part.querySelectorAll("button, input")) control.disabled = true;
  }
}

function replace(row, detail) {
  const { id } = row.dataset;
  rowOf(id).replaceWith(row);
  detailOf(id).replaceWith(detail);
  htmx.process(detail);
  if (id === cursor) mark(id, true);
}

function mark(id, isCurrent) {
  rowOf(id).ariaCurrent = isCurrent ? "true" : null;
  detailOf(id).hidden = !isCurrent;
  // Only the current row is a tab stop, so that Tab leads from it to its detail.
  for (const stop of rowOf(id).querySelectorAll("a, input")) stop.tabIndex = isCurrent ? 0 : -1;
}

function updateAddress() {
  history.replaceState(null, "", cursor ? `#${cursor}` : location.pathname + location.search);
}

function parse(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  return [...template.content.children];
}
