// The page of decisions: counts that filter, the list, and beside it one decision or the overview.

import { NO_FILTERS, go, linkWith, replace } from "./address.js";
import { detail } from "./detail.js";
import { el, icon } from "./dom.js";
import { list } from "./list.js";
import { overview, welcome } from "./overview.js";
import { ICONS, STATUSES, counted, failure, featureOf, number } from "./parts.js";
import { state } from "./state.js";

const CONFLICT = { name: "In conflict", gist: "Two sides disagree", outline: ICONS.conflict };

export function decisionsPage(place) {
  const all = state.ledger.data?.decisions;
  if (!all) return el("main.waiting", !state.ledger.error && "Comparing the decisions with the code…");
  if (!all.length && !place.decision) return welcome();
  // Each count says what choosing it would show, so it heeds the other filters.
  const candidates = searched(all, place.q).filter(
    (row) => (!place.feature || featureOf(row) === place.feature) && hasSignoff(row, place.ratified),
  );
  const rows = candidates.filter((row) => hasStatus(row, place.status));
  return el(
    `main.decisions${place.decision ? ".reading" : ""}`,
    tiles(all, candidates, place),
    el("section.finder", { "aria-label": "Decisions" }, filters(all, rows, place), list(rows, place)),
    el(
      "section.pane",
      { tabindex: -1, "aria-label": place.decision ? "Decision" : "Overview" },
      place.decision ? detail(place.decision) : overview(all),
    ),
  );
}

function searched(all, query) {
  if (!query.trim()) return all;
  const byId = new Map(all.map((row) => [row.decision_id, row]));
  return state.search.data?.decision_ids.flatMap((id) => byId.get(id) ?? []) ?? [];
}

function hasStatus(row, status) {
  return !status || (status === "conflict" ? row.in_conflict : row.status === status);
}

function hasSignoff(row, wanted) {
  if (wanted === "no") return !row.ratified && !["gap", "superseded"].includes(row.status);
  return wanted !== "yes" || row.ratified;
}

function tiles(all, candidates, place) {
  const hasConflicts = place.status === "conflict" || all.some((row) => row.in_conflict);
  const kinds = Object.entries({ ...STATUSES, ...(hasConflicts && { conflict: CONFLICT }) });
  return el(
    "div.tiles",
    { role: "group", "aria-label": "Filter by status" },
    kinds.map(([status, { name, plural, gist, outline }]) => {
      const count = candidates.filter((row) => hasStatus(row, status)).length;
      const isChosen = place.status === status;
      const onclick = () => go({ status: isChosen ? "" : status });
      return el(
        `button.tile.${status}${count ? "" : ".zero"}`,
        { "data-key": status, "aria-pressed": String(isChosen), title: gist, onclick },
        el("span.name", icon(outline), plural ?? name),
        el("span.count", number(count)),
        el("span.gist", gist),
      );
    }),
  );
}

function filters(all, rows, place) {
  const features = [...new Set([...all.map(featureOf), place.feature])].filter(Boolean);
  const isFiltered = Object.keys(NO_FILTERS).some((name) => place[name]);
  const tally = `${isFiltered ? `${number(rows.length)} of ` : ""}${counted(all.length, "decision")}`;
  return el(
    "div.filters",
    { role: "search" },
    el(
      "label.search",
      icon(ICONS.search),
      el("input", {
        type: "search",
        "aria-label": "Search decisions",
        placeholder: "Search words, people or files",
        maxlength: 200,
        value: place.q,
        oninput: (event) => replace(linkWith({ q: event.target.value })),
      }),
    ),
    choice("Feature", "feature", place, [["", "All features"], ...features.map((name) => [name, name])]),
    choice("Sign-off", "ratified", place, [
      ["", "Ratified or not"],
      ["no", "Awaiting sign-off"],
      ["yes", "Ratified"],
    ]),
    el(
      "p.tally",
      el("span", { role: "status" }, tally),
      isFiltered && el("a", { href: linkWith(NO_FILTERS) }, "Clear filters"),
    ),
    place.q.trim() && failure(state.search.error),
  );
}

function choice(label, field, place, options) {
  const oninput = (event) => replace(linkWith({ [field]: event.target.value }));
  return el(
    "select",
    { "aria-label": label, value: place[field], oninput },
    options.map(([value, name]) => el("option", { value, "data-key": value }, name)),
  );
}
