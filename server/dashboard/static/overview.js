// What is on show before a decision is chosen, and before there is any.

import { linkTo } from "./address.js";
import { el, groupBy } from "./dom.js";
import { counted, featureOf, isInForce, number, statusBar, steps } from "./parts.js";

const FIRST_STEPS = [
  ["Bring in what was decided", "From a transcript, meeting notes, a PRD or an ADR.", "bicameral ingest notes.md"],
  ["Or record one by hand", "One sentence is enough.", 'bicameral add "Lock an account after five failed logins"'],
  ["Bind it to its code", "From then on, a change in what that code does shows here.", "bicameral review"],
];
const MOST_RULED = 10;
const KEYS = [
  [["/"], "search"],
  [["j", "k"], "next, previous"],
  [["Enter"], "read"],
  [["Esc"], "close"],
];

export function overview(all) {
  const inForce = all.filter(isInForce);
  const reflected = inForce.filter((row) => row.status === "reflected").length;
  const headline = `The code reflects ${number(reflected)} of ${counted(inForce.length, "decision")} in force`;
  return [
    el("h2", inForce.length ? headline : "No decision is in force yet"),
    inForce.length > 0 && statusBar(inForce),
    attention(all, inForce),
    ruleTable(all),
    el("h3", "By feature"),
    featureTable(all),
  ];
}

export function keys() {
  return el(
    "p.keys",
    KEYS.map(([names, effect]) => el("span", ...names.map((name) => el("kbd", name)), effect)),
  );
}

export function welcome() {
  return el(
    "main.welcome",
    el("h2", "No decisions yet"),
    el("p", "Bicameral keeps what your team decided beside the code that implements it, and shows when the two part."),
    steps(FIRST_STEPS),
    el("p", "Run these in the project's folder, or ask a coding agent to. This page updates by itself."),
  );
}

function attention(all, inForce) {
  const withStatus = (status) => all.filter((row) => row.status === status);
  const broken = all.filter((row) => row.violation_count);
  const contradicted = all.filter((row) => row.contradicted);
  const tasks = [
    ["drifted", contradicted, "decision", "contradicted by the code", "See how", { status: "drifted" }],
    ["drifted", withStatus("drifted"), "decision", "drifted", "See what changed", { status: "drifted" }],
    ["drifted", broken, "decision", "with a broken rule", "See where", { rules: "broken" }],
    ["conflict", all.filter((row) => row.in_conflict), "decision", "in conflict", "Compare", { status: "conflict" }],
    ["gap", withStatus("gap"), "question", "without an answer", "Read", { status: "gap" }],
    ["unsigned", inForce.filter((row) => !row.ratified), "decision", "awaiting sign-off", "Review", { ratified: "no" }],
  ].filter(([, rows]) => rows.length);
  const links = tasks.map(([tone, rows, noun, plight, verb, filter]) =>
    el(
      `a.task.${tone}`,
      { "data-key": plight, href: linkTo({ ...filter, decision: rows[0].decision_id }) },
      el("span", el("strong", counted(rows.length, noun)), ` ${plight}`),
      el("span.verb", verb),
    ),
  );
  return [el("h3", "Needs attention"), links.length ? el("div.tasks", links) : el("p.quiet", "Nothing, for now.")];
}

/** The decisions that have rules, those with the most to mend first. */
function ruleTable(all) {
  const ruled = all.filter((row) => row.rule_count);
  if (!ruled.length) return null;
  ruled.sort((a, b) => b.violation_count - a.violation_count || b.debt - a.debt);
  const columns = [
    ["Violations", "violation_count", "drifted"],
    ["Not judged", "unjudged_count", "drifted"],
    ["Waived", "debt", "pending"],
    ["Mended", "debt_paid", "reflected"],
  ];
  const cell = (count, tone) => el(`td.figure.${tone}`, count ? el("strong", number(count)) : "–");
  const total = (field) => ruled.reduce((sum, row) => sum + row[field], 0);
  const line = (key, link, countOf) =>
    el(
      "tr",
      { "data-key": key },
      el("th", { scope: "row" }, link),
      columns.map(([, field, tone]) => cell(countOf(field), tone)),
    );
  const lineOf = (row) =>
    line(row.decision_id, el("a", { href: linkTo({ decision: row.decision_id }) }, row.summary), (field) => row[field]);
  const everything = el("a", { href: linkTo({ rules: "any" }) }, `All ${counted(total("rule_count"), "rule")}`);
  return [
    el("h3", "Rules and debt"),
    el(
      "table.features.ruled",
      { "data-key": "rules" },
      el("thead", el("tr", el("th", "Decision"), columns.map(([name]) => el("th.figure", name)))),
      el("tbody", ruled.slice(0, MOST_RULED).map(lineOf), ruled.length > 1 && line("all", everything, total)),
    ),
  ];
}

function featureTable(all) {
  const columns = { Drifted: "drifted", Questions: "gap", Reflected: "reflected" };
  const cell = (feature, rows, status) => {
    const count = rows.filter((row) => row.status === status).length;
    return el(`td.figure.${status}`, count ? el("a", { href: linkTo({ feature, status }) }, number(count)) : "–");
  };
  const line = ([feature, rows]) =>
    el(
      "tr",
      { "data-key": feature },
      el("th", { scope: "row" }, el("a", { href: linkTo({ feature }) }, feature)),
      el("td.share", statusBar(rows)),
      Object.values(columns).map((status) => cell(feature, rows, status)),
      el("td.figure", number(rows.length)),
    );
  const headings = [...Object.keys(columns), "All"].map((name) => el("th.figure", name));
  return el(
    "table.features",
    el("thead", el("tr", el("th", "Feature"), el("th.share", "Status"), headings)),
    el("tbody", [...groupBy(all, featureOf)].map(line)),
  );
}
