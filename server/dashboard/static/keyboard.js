// Keys, and keeping the focus where the reader is.

import { go, here, replace } from "./address.js";

const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

let followed = "";

export function onKey(event) {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = actionFor(key, target);
  if (action) {
    event.preventDefault();
    action();
  }
}

/** Call after each drawing. A narrow window shows the list or the decision, so the focus has to cross over. */
export function followSelection(id) {
  const pane = document.querySelector(".pane");
  if (id === followed || !pane) return;
  const row = document.querySelector(`.row[data-key="${CSS.escape(id || followed)}"]`);
  const isFocusLost = document.activeElement === document.body || !isShown(document.activeElement);
  followed = id;
  pane.scrollTop = 0;
  if (id && !isShown(row)) scrollTo(0, 0);
  else row?.scrollIntoView({ block: "nearest" });
  if (!id) row?.focus();
  else if (isFocusLost) pane.focus({ preventScroll: true });
}

function actionFor(key, target) {
  const search = document.querySelector("input[type=search]");
  if (!search) return null;
  if (target === search) return ["ArrowDown", "Enter"].includes(key) && (() => step(0));
  if (target.matches("input, textarea, select")) return null;
  if (key === "/") return () => focusSearch(search);
  if (key === "Escape") return here().decision && (() => go({ decision: "" }));
  if (key === "Enter") return target.matches(".row[aria-current]") && (() => document.querySelector(".pane").focus());
  // Outside the list, the arrow keys scroll as usual.
  return key in STEPS && (key.length === 1 || target.matches(".row")) && (() => step(STEPS[key]));
}

function focusSearch(search) {
  if (!isShown(search)) replace(document.querySelector(".back").href);
  search.focus();
  search.select();
}

/** A distance of 0 goes to the first row. */
function step(distance) {
  const rows = [...document.querySelectorAll(".row")];
  const from = document.activeElement.closest(".row") ?? document.querySelector(".row[aria-current]");
  const row = from && distance ? rows[rows.indexOf(from) + distance] : rows[0];
  row?.focus();
  const isPaneShown = isShown(document.querySelector(".pane"));
  if (row?.href && isPaneShown) replace(row.href);
}

function isShown(node) {
  return Boolean(node?.getClientRects().length);
}
