// The report: every decision on one page, from the data beside this script. Nothing here talks to a server.

import { here, linkTo, replace } from "./address.js";
import { el, groupBy, update } from "./dom.js";
import { NO_MATCH, filters, narrowed, tiles } from "./filters.js";
import { overview } from "./overview.js";
import { counted, dotted, featureOf, unreadable, when } from "./parts.js";
import { sections, timeline } from "./reading.js";

// Beyond this many decisions, the browser lays out only those in view.
const MOST_LAID_OUT = 200;
// These, and `searched`, are the rule of the server's `as_typed.py`.
const SPACED = "[a-z0-9\\u00df-\\u052f]";
const ACCENT = /[\u0300-\u036f]/g;

const ledger = JSON.parse(document.getElementById("ledger").textContent);
const all = ledger.decisions;
const names = [...new Set(all.map((each) => each.searchable.names))].join("\n");
// Each is drawn once, and a filter only hides it.
const cards = new Map(all.map((decision) => [decision, card(decision)]));
const groups = [...groupBy(all, featureOf)].map(([name, members]) =>
  el("section.feature", el("h2", name), members.map((each) => cards.get(each))),
);
const controls = el("div.controls");
const nothing = el("p.nothing", all.length ? NO_MATCH : "No decisions yet.");
let followed = "";

function card(decision) {
  const history = el("summary", `Timeline: ${counted(decision.timeline.length, "event")}`);
  return el(
    "article.card.detail",
    { id: decision.decision_id, tabindex: -1 },
    sections(decision),
    el("details.history", history, timeline(decision)),
  );
}

function provenance({ ref, commit, is_work_tree, written }) {
  const code = [ref, commit && el("code", commit.slice(0, 7))].filter(Boolean);
  return el(
    "p.provenance.quiet",
    dotted(...code, is_work_tree && "with the files as saved", ["written ", when(written)]),
    ". This copy doesn't update.",
  );
}

function searched(query) {
  const plain = query.normalize("NFKD").replace(ACCENT, "").toLowerCase();
  const words = [...plain].map((letter) => ledger.plain_letters[letter] ?? letter).join("");
  const tests = words.split(/\s+/).filter(Boolean).map(testFor);
  return all.filter((each) => tests.every((holds) => holds(each.searchable)));
}

function testFor(word) {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const start = new RegExp(`^${SPACED}`).test(word) ? `(?<!${SPACED})${escaped}` : escaped;
  const whole = new RegExp(`${start}(?!${SPACED})`);
  const pattern = whole.test(names) ? whole : new RegExp(start);
  return ({ text, addresses }) => pattern.test(text) || (word.includes("@") && pattern.test(addresses));
}

function draw() {
  const place = here();
  const { candidates, rows } = narrowed(searched(place.q), place);
  const shown = new Set(rows);
  const linked = place.decision && place.decision !== followed && find(place.decision);
  if (linked && !shown.has(linked)) return replace(linkTo({ decision: place.decision }));
  update(controls, el("div", tiles(all, candidates, place), filters(all, rows, place)));
  for (const [decision, node] of cards) node.hidden = !shown.has(decision);
  for (const group of groups) group.hidden = !group.querySelector(".card:not([hidden])");
  nothing.hidden = rows.length > 0;
  followed = place.decision;
  if (linked) {
    cards.get(linked).focus({ preventScroll: true });
    cards.get(linked).scrollIntoView();
  }
}

function find(id) {
  return all.find(({ decision_id, merged_ids }) => [decision_id, ...merged_ids].some((each) => each.startsWith(id)));
}

const summary = all.length > 0 && el("section.card.overview", overview(all));
const content = el(
  all.length > MOST_LAID_OUT ? "div.long-list" : "div",
  [provenance(ledger), unreadable(ledger), summary, all.length > 0 && controls, groups, nothing],
);
document.getElementById("content").replaceChildren(content);
// The overview's links filter a list that starts below it.
content.addEventListener("click", ({ target }) => target.closest(".overview a") && controls.scrollIntoView());
addEventListener("hashchange", draw);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  controls.querySelector("input").focus();
});
draw();
