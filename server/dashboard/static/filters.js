// The counts, the search box and the choices that narrow a list of decisions. The report shares them.

import { NO_FILTERS, go, linkWith, replace } from "./address.js";
import { el, icon } from "./dom.js";
import { ICONS, STATUSES, counted, featureOf, isInForce, number } from "./parts.js";

export const NO_MATCH = "No decision matches. Try fewer words or filters.";
const CONFLICT = { name: "In conflict", gist: "Two sides disagree", outline: ICONS.conflict };

/** The `rows` to show. Each count says what choosing it would show, so `candidates` heed only the other filters. */
export function narrowed(found, place) {
  const candidates = found.filter(
    (row) =>
      (!place.feature || featureOf(row) === place.feature) &&
      hasSignoff(row, place.ratified) &&
      hasRules(row, place.rules),
  );
  return { candidates, rows: candidates.filter((row) => hasStatus(row, place.status)) };
}

export function tiles(all, candidates, place) {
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

export function filters(all, rows, place, trouble) {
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
    (place.rules || all.some((row) => row.rule_count)) &&
      choice("Rules", "rules", place, [
        ["", "With rules or not"],
        ["any", "With rules"],
        ["broken", "With violations"],
        ["debt", "With waived debt"],
      ]),
    el(
      "p.tally",
      el("span", { role: "status" }, tally),
      isFiltered && el("a", { href: linkWith(NO_FILTERS) }, "Clear filters"),
    ),
    trouble,
  );
}

function choice(label, field, place, options) {
  const oninput = (event) => replace(linkWith({ [field]: event.target.value }));
  return el(
    "select",
    { "data-key": field, "aria-label": label, value: place[field], oninput },
    options.map(([value, name]) => el("option", { value, "data-key": value }, name)),
  );
}

function hasStatus(row, status) {
  return !status || (status === "conflict" ? row.in_conflict : row.status === status);
}

function hasRules(row, wanted) {
  const counts = { any: row.rule_count, broken: row.violation_count, debt: row.debt };
  return counts[wanted] !== 0;
}

function hasSignoff(row, wanted) {
  if (wanted === "no") return !row.ratified && isInForce(row);
  return wanted !== "yes" || row.ratified;
}
