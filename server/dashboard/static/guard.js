// The guard's page: its health, and each judgment of what a coding agent did.

import { linkWith } from "./address.js";
import { el } from "./dom.js";
import { capitalised, counted, dotted, failure, notice, number, steps, when } from "./parts.js";
import { state } from "./state.js";

const PAGE_SIZE = 100;
// Each action's name when it was enforced, and its colour.
const ACTIONS = {
  allow: ["Allowed", "reflected"],
  confirm: ["Asked first", "pending"],
  block: ["Blocked", "drifted"],
  warn: ["Warned", "pending"],
  follow_up: ["Followed up", "gap"],
  steer: ["Steered", "ungrounded"],
};

export function guardPage(place) {
  const { data, error } = state.guard;
  const trouble = [!state.isDisconnected && failure(error), data?.problems.map((each) => notice("pending", each))];
  if (data && !data.judgments) return unused(trouble);
  return el(
    "main.guard",
    { "data-key": `guard ${place.offset}` },
    el(
      "div.column",
      el("h2", "Guard"),
      el("p.quiet", "What coding agents tried to do in this project, and what the guard did about it. Newest first."),
      trouble,
      data && [figures(data), judgments(data.entries, place), pager(data, Number(place.offset))],
    ),
  );
}

function unused(trouble) {
  return el(
    "main.welcome",
    el("h2", "The guard has judged nothing yet"),
    el(
      "p",
      "The guard watches a coding agent at work. It stops risky commands, questions claims that nothing backs up, " +
        "and holds edits to what the team decided. Each judgment appears here, with its reasons.",
    ),
    steps([["Switch it on", "For Claude Code and Pi.", "bicameral setup --guard"]]),
    trouble,
  );
}

function figures({ health, mode, backend, judgments: count, median_latency_ms, cost_today_usd, daily_budget_usd }) {
  const figure = (name, value, gist) => el("div", el("dt", name), el("dd.count", value), el("dd.gist", gist));
  const isEnforcing = mode === "enforce";
  return el(
    "dl.figures",
    figure("Health", health === "ok" ? "Working" : "Degraded", `Backend: ${backend}`),
    figure("Mode", capitalised(mode), isEnforcing ? "It stops and warns agents" : "It doesn't interrupt agents"),
    figure("Judgments", number(count), `Typically ${median_latency_ms} ms each`),
    figure("Spent today", `$${cost_today_usd.toFixed(cost_today_usd ? 4 : 0)}`, `Of a $${daily_budget_usd} budget`),
  );
}

function judgments(entries, place) {
  const interventions = entries.filter((entry) => entry.action !== "allow");
  const isNarrowed = place.status === "intervened";
  const shown = isNarrowed ? interventions : entries;
  return [
    el(
      "p.tally",
      el("span", `It objected in ${number(interventions.length)} of these ${counted(entries.length, "judgment")}`),
      el("a", { href: linkWith({ status: isNarrowed ? "" : "intervened" }) }, isNarrowed ? "Show all" : "Hide allowed"),
    ),
    shown.length > 0 && el("div.judgments", shown.map(judgment)),
  ];
}

function judgment(entry) {
  const [name, tone] = ACTIONS[entry.action] ?? [entry.action, "superseded"];
  const isObserved = !entry.enforced && entry.action !== "allow";
  const facts = {
    Subject: el("code", entry.subject),
    Reasons: entry.reasons.length > 0 && entry.reasons.map((reason) => el("p", reason)),
    Rule: entry.rule,
    Answers: Object.entries(entry.answers)
      .map((pair) => pair.join(" "))
      .join(", "),
    Degraded: entry.degraded,
    "Judged by": dotted(entry.backend, entry.pack_hash && `pack ${entry.pack_hash}`, `${entry.latency_ms} ms`),
    Agent: dotted(entry.host, entry.session),
    "What it saw": el("pre", { tabindex: 0 }, Object.entries(entry.state).map(observation)),
  };
  return el(
    "details",
    { "data-key": entry.id },
    el(
      "summary",
      el(`span.badge.${isObserved ? "superseded" : tone}`, isObserved ? `Would have ${name.toLowerCase()}` : name),
      el("span.subject", el("code", entry.subject), entry.action !== "allow" && el("span.quiet", entry.reasons[0])),
      el("span.stamp", dotted(capitalised(entry.reflex.replace("_", " ")), when(entry.time))),
    ),
    el(
      "dl",
      Object.entries(facts).map(([term, fact]) => fact && [el("dt", term), el("dd", fact)]),
    ),
  );
}

function observation([name, value]) {
  return [el("span.quiet", `${name}: `), typeof value === "string" ? value : JSON.stringify(value), "\n"];
}

function pager({ judgments: count, entries }, offset) {
  return el(
    "nav.pager",
    { "aria-label": "More judgments" },
    offset > 0 && el("a", { href: linkWith({ offset: Math.max(offset - PAGE_SIZE, 0) }) }, "Newer"),
    offset + entries.length < count && el("a", { href: linkWith({ offset: offset + PAGE_SIZE }) }, "Older"),
  );
}
