// Waiving a violation, withdrawing a waiver, and confirming or dismissing a suggested rule.

import { el } from "./dom.js";
import { Draft, once } from "./drafts.js";
import { readOnly, whyEnded } from "./forms.js";
import { ruleCard, suggestedRule } from "./rules.js";
import { draftsOn } from "./seen.js";
import { changed, state } from "./state.js";

/** A violation with an open form stays on show, even if it or its rule has gone meanwhile. */
export function waivableRules(decision) {
  const rules = new Map(decision.rules.map((rule) => [rule.rule_id, { ...rule, violations: [...rule.violations] }]));
  for (const [, { about }] of draftsOn(decision).filter(([, draft]) => draft.about)) {
    const gone = { ...about.rule, status: null, note: "This rule was removed.", violations: [] };
    const { violations } = rules.get(gone.rule_id) ?? rules.set(gone.rule_id, gone).get(gone.rule_id);
    const at = violations.findIndex((each) => each.violation_id === about.violation.violation_id);
    const marks = { openStep: about.step, isFolded: about.isFolded, isGone: at < 0 };
    if (at < 0) violations.push({ ...about.violation, ...marks });
    else violations[at] = { ...violations[at], ...marks };
  }
  return [...rules.values()].map((rule) => ruleCard(rule, (violation) => actionsOn(decision, rule, violation)));
}

export function suggestedRules(decision) {
  const draft = new Draft(decision, "suggested");
  if (!decision.suggested_rules.length && !draft.isInUse) return null;
  const button = (kind, label, action, outcome, { rule_id }) => {
    const onclick = (event) => once(event) && draft.send(action, { rule_id }, outcome);
    return el(`button.${kind}`, { type: "button", onclick }, label);
  };
  const buttons = (rule) =>
    state.ledger.data.can_write &&
    el(
      "p.choices",
      button("primary", "Confirm the rule", "confirm-rule", "Confirmed", rule),
      button("plain", "Dismiss", "dismiss-rule", "Dismissed", rule),
    );
  return el(
    "section.suggested",
    el("h3", "Suggested rules"),
    el(
      "form",
      { "data-key": draft.key },
      el("p.quiet", "A suggestion changes nothing until it is confirmed. From then on, all code is held to it."),
      decision.suggested_rules.map((rule) => suggestedRule(rule, buttons(rule))),
      draft.problem(),
    ),
    !state.ledger.data.can_write && readOnly("To confirm one"),
  );
}

const STEPS = {
  waive: {
    opener: ({ waiver }) => (waiver ? "Confirm the waiver…" : "Waive…"),
    // An agent's waiver stays open to a person's.
    whyDone: ({ waiver }) => waiver && !waiver.by_agent && `${waiver.author} has already waived it: ${waiver.reason}`,
    question: "Why is this acceptable?",
    effect: "It stays on show as debt, with your name and reason.",
    verb: "Waive",
    outcome: "Waived",
  },
  unwaive: {
    opener: () => "Withdraw…",
    whyDone: ({ waiver }) => !waiver && "This violation is no longer waived.",
    question: "Why can it no longer stay?",
    effect: "The decision is then drifted until the code is mended.",
    verb: "Withdraw the waiver",
    outcome: "Withdrawn",
  },
};

function actionsOn(decision, rule, violation) {
  if (!state.ledger.data.can_write) return null;
  if (violation.openStep) return formOf(violation.openStep, decision, rule, violation);
  const offered = Object.keys(STEPS).filter((step) => rule.files_covered && !whyClosed(step, decision, violation));
  return offered.map((step) => openerOf(step, decision, rule, violation));
}

function whyClosed(step, decision, violation) {
  const gone = violation.isGone && "This violation is no longer there.";
  return whyEnded(decision) || gone || STEPS[step].whyDone(violation);
}

function draftOf(step, decision, violation) {
  return new Draft(decision, `${step} ${violation.violation_id}`, whyClosed(step, decision, violation));
}

function openerOf(step, decision, rule, violation) {
  const onclick = ({ target }) => {
    const draft = draftOf(step, decision, violation);
    const isFolded = !violation.waiver && Boolean(target.closest("details"));
    draft.open({ step, rule: { ...rule, violations: [] }, violation, isFolded });
    changed();
    draft.focus();
  };
  return el("button.plain", { type: "button", onclick }, STEPS[step].opener(violation));
}

function formOf(step, decision, rule, violation) {
  const { question, effect, verb, outcome } = STEPS[step];
  const [draft, { violation_id }] = [draftOf(step, decision, violation), violation];
  const body = () => ({ violation_id, content_hash: draft.about.violation.content_hash, reason: draft.text });
  const onConflict = (now) => {
    const shown = now.rules.flatMap((each) => each.violations).find((each) => each.violation_id === violation_id);
    if (shown) draft.open({ ...draft.about, violation: shown });
  };
  const reach = rule.form === "forbid-use" ? "An import takes its present uses with it. " : "";
  return draft.form(
    "waiving",
    { action: step, body, outcome, onConflict },
    el("label", question, draft.field({ rows: 2, required: true })),
    el("p.quiet", reach + effect),
    draft.footer(verb, !draft.closed && draft.discardButton("Cancel")),
  );
}
