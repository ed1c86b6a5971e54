// One decision: what was said beside what the code does, then its sign-off and its timeline.

import { linkWith } from "./address.js";
import { codeOf } from "./code.js";
import { el, icon } from "./dom.js";
import { answerForm, ratifyForm } from "./forms.js";
import { ICONS, STATUSES, capitalised, dotted, failure, notice, statusBadge, when } from "./parts.js";
import { state } from "./state.js";

const LONG_TITLE = 200;
const STARTING_WITH_A_NAME = ["judged", "suggested", "same_as"];
const SURFACES = new Map([
  ["cli", "in a terminal"],
  ["lsp", "in an editor"],
  ["dashboard", "in the dashboard"],
]);

export function detail(id) {
  const { data, error, isCurrent } = state.decision;
  const back = el("a.back", { href: linkWith({ decision: "" }) }, icon(ICONS.back), "Back");
  const content = isCurrent ? [!state.isDisconnected && failure(error), data && sections(data)] : waiting(id);
  return el("article.detail", { "data-key": id }, back, content);
}

function waiting(id) {
  const row = state.ledger.data.decisions.find((each) => each.decision_id === id);
  return row ? heading({ ...row, description: row.summary }) : el("p.quiet", "Loading…");
}

function sections(decision) {
  const isQuestion = decision.status === "gap";
  const hasCode = !isQuestion || decision.code_regions.length > 0;
  return [
    heading(decision),
    decision.answer && el("p.answer", { dir: "auto" }, el("strong", "Answer"), decision.answer),
    related(decision),
    el(
      "div.evidence",
      el("section.said", el("h3", "What was said"), sources(decision)),
      hasCode && el("section.built", el("h3", "What the code does"), codeOf(decision)),
    ),
    answerForm(decision),
    !isQuestion && signoff(decision),
    el("section.history", el("h3", "Timeline"), timeline(decision)),
  ];
}

function heading({ decision_id, description, status, feature_group, product_signoff, retracted }) {
  return el(
    "header",
    el(
      "p.marks",
      retracted ? el("span.badge", "Retracted") : statusBadge(status),
      product_signoff && el("span.badge", icon(ICONS.ratified), "Ratified"),
      el("span.quiet", dotted(feature_group, el("span.id", decision_id))),
    ),
    el(description.length > LONG_TITLE ? "h2.long" : "h2", { dir: "auto" }, description),
    el("p.quiet", retracted ? "It was withdrawn, and is in no list." : STATUSES[status].meaning),
  );
}

function related(decision) {
  const link = ({ decision_id, summary }) => el("a", { href: linkWith({ decision: decision_id }) }, summary);
  const disagreement = ({ decision_ids, descriptions, detail, file_path, symbol }) => {
    const other = decision_ids[0] === decision.decision_id ? 1 : 0;
    return notice(
      "conflict",
      el("strong", "Another decision about the same code disagrees"),
      el("p", link({ decision_id: decision_ids[other], summary: descriptions[other] })),
      el("p.quiet", `Both are bound to ${symbol || file_path}: ${detail}. Superseding or amending one settles it.`),
    );
  };
  return el(
    "div.related",
    decision.successor && notice("superseded", el("strong", "Replaced by"), el("p", link(decision.successor))),
    decision.predecessors.map((each) => notice("superseded", el("strong", "Replaces"), el("p", link(each)))),
    decision.divergences.map(disagreement),
    decision.conflicts.length > 0 &&
      notice(
        "conflict",
        el("strong", "Two people changed this without seeing each other's change"),
        decision.conflicts.map((conflict) => el("p", conflict)),
        el("p.quiet", "A new amendment or verdict settles it."),
      ),
  );
}

function sources(decision) {
  const known = decision.sources.filter((source) => source.quote || source.source_ref);
  if (!known.length) return el("p.absent", "It was recorded by hand, with no quotation.");
  return known.map(({ quote, speaker, date, source_ref, line, timestamp }) =>
    el(
      "figure.source",
      quote ? el("blockquote", { dir: "auto" }, quote) : el("p.quiet", "No quotation was kept."),
      el(
        "figcaption",
        el("p", dotted(speaker && el("strong", speaker), date && when(date))),
        el("p", dotted(source_ref, timestamp || (line && `line ${line}`))),
      ),
    ),
  );
}

function signoff(decision) {
  const { product_signoff: signed, stale_signoff: stale } = decision;
  const isOpen = !signed && !decision.retracted && decision.status !== "superseded";
  const record = (tone, { signer, timestamp, note }, remark) =>
    notice(
      tone,
      el("p", dotted(el("strong", `Ratified by ${signer}`), when(timestamp))),
      note && el("p.note", { dir: "auto" }, note),
      remark && el("p.quiet", remark),
    );
  if (!(signed || stale || isOpen)) return null;
  return el(
    "section.signoff",
    el("h3", "Sign-off"),
    signed && record("reflected", signed),
    stale && record("pending", stale, "That was an earlier wording. The present one has no sign-off."),
    isOpen && ratifyForm(decision),
  );
}

function timeline(decision) {
  const entry = ({ event_id, type, summary, author, surface, by_agent, timestamp }) => {
    const who = by_agent ? `an agent for ${author}` : [author, SURFACES.get(surface)].filter(Boolean).join(", ");
    const what = STARTING_WITH_A_NAME.includes(type) ? summary : capitalised(summary);
    return el("li", { "data-key": event_id }, el("p", what), el("p.quiet", dotted(when(timestamp), who)));
  };
  return el("ol.timeline", { reversed: true }, decision.timeline.map(entry).reverse());
}
