// The list of decisions: by feature, or by relevance after a search. A long one shows the most urgent of each feature.

import { linkWith } from "./address.js";
import { el, groupBy, icon } from "./dom.js";
import { NO_MATCH } from "./filters.js";
import { ICONS, contradictionBadge, counted, featureOf, number, statusBadge, statusBar } from "./parts.js";
import { changed, state } from "./state.js";

const ROWS_AT_FIRST = 100;
const FEWEST_PER_FEATURE = 3;
const ROWS_PER_STEP = 100;

export function list(rows, place) {
  const isSearch = Boolean(place.q.trim());
  // Each choice of filters has a place of its own; a live update stays where it is.
  const key = JSON.stringify([place.status, place.feature, place.ratified, place.rules, place.q]);
  const isWaiting = isSearch && !state.search.isCurrent;
  if (!rows.length) {
    const message = isWaiting ? "Searching…" : NO_MATCH;
    return el("div.list", { "data-key": key }, el("p.nothing", message));
  }
  const groups = isSearch ? new Map([["Best matches first", rows]]) : groupBy(rows, featureOf);
  const share =
    rows.length <= ROWS_AT_FIRST ? rows.length : Math.max(FEWEST_PER_FEATURE, Math.floor(ROWS_AT_FIRST / groups.size));
  const node = el(
    "div.list",
    { "data-key": key, "data-place": !isWaiting && `list ${key}` },
    [...groups].map(([name, members]) => group(name, members, share, place)),
  );
  // One stop for the Tab key. The arrow keys do the rest.
  (node.querySelector(".row[aria-current]") ?? node.querySelector(".row")).tabIndex = 0;
  return node;
}

function group(name, members, share, place) {
  const extra = state.extraRows.get(name) ?? 0;
  const shown = members.filter((row, position) => position < share + extra || row.decision_id === place.decision);
  const hidden = members.length - shown.length;
  const showMore = (event) => {
    const lastShown = event.currentTarget.previousElementSibling;
    state.extraRows.set(name, extra + ROWS_PER_STEP);
    changed();
    lastShown.nextElementSibling?.focus({ preventScroll: true });
  };
  return el(
    "div.group",
    { "data-key": name },
    el("h2", el("span.title", name), el("span.size", number(members.length)), statusBar(members)),
    shown.map((row) => item(row, place)),
    hidden > 0 &&
      el(
        "button.row.more",
        { "data-key": `more ${name}`, tabindex: -1, onclick: showMore },
        `Show ${Math.min(hidden, ROWS_PER_STEP)} more`,
      ),
  );
}

function ruleBadges({ rule_count, violation_count, unjudged_count, debt }) {
  const badges = [
    violation_count > 0 && el("span.badge.drifted", counted(violation_count, "violation")),
    unjudged_count > 0 && el("span.badge.drifted", `${counted(unjudged_count, "file")} not judged`),
    debt > 0 && el("span.badge.pending", `${number(debt)} waived`),
  ].filter(Boolean);
  return badges.length ? badges : rule_count > 0 && el("span.badge", icon(ICONS.rule), counted(rule_count, "rule"));
}

function item(row, place) {
  const id = row.decision_id;
  return el(
    "a.row",
    {
      "data-key": id,
      "data-row": row.status,
      href: linkWith({ decision: id }),
      tabindex: -1,
      "aria-current": id === place.decision && "true",
    },
    el("span.summary", { dir: "auto" }, row.summary),
    el(
      "span.marks",
      statusBadge(row.status),
      row.contradicted && contradictionBadge(),
      row.in_conflict && el("span.badge.conflict", icon(ICONS.conflict), "In conflict"),
      ruleBadges(row),
      row.ratified && el("span.badge", icon(ICONS.ratified), "Ratified"),
      place.q.trim() && el("span.feature", row.feature_group),
    ),
  );
}
