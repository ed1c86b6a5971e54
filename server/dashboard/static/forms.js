// The forms for a sign-off and for an answer.

import { el } from "./dom.js";
import { Draft } from "./drafts.js";
import { endingOf, withCode } from "./parts.js";
import { state } from "./state.js";

export function ratifyForm(decision) {
  const signer = decision.product_signoff?.signer;
  const closed =
    whyEnded(decision) ||
    (signer && `${signer} has already signed this off, and the first sign-off stands.`) ||
    (decision.status === "gap" && "It needs an answer before a sign-off.");
  const draft = new Draft(decision, "ratify", closed);
  if (closed && !draft.isInUse) return null;
  if (!state.ledger.data.can_write) return readOnly("Nobody has signed this off. To do so");
  const named = () => state.typed.get("signer") ?? state.ledger.data.author;
  const oninput = (event) => state.typed.set("signer", event.target.value);
  const words = decision.answer ? "this question and its answer are" : "this wording is";
  return draft.form(
    "ratify",
    { action: "ratify", body: () => ({ signer: named(), note: draft.text }), outcome: "Ratified" },
    el("p.purpose.quiet", `Ratifying records, for good, that ${words} what the team wants. It changes no status.`),
    el("label", "Signer", el("input", { required: true, value: named(), oninput })),
    el("label", "Note (optional)", draft.field({ rows: 1 })),
    draft.footer("Ratify"),
  );
}

export function answerForm(decision) {
  const closed = whyEnded(decision) || (!decision.is_question && "It is not a question, so it takes no answer.");
  const draft = new Draft(decision, "answer", closed);
  const isWanted = !closed && (!decision.answer || decision.has_rival_answers);
  if (!isWanted && !draft.isInUse) return null;
  const discard = !isWanted && !closed && draft.discardButton();
  const form = draft.form(
    "answering",
    { action: "answer", body: () => ({ text: draft.text }), outcome: "Answered" },
    draft.field({ rows: 3, required: true, "aria-label": "Your answer", placeholder: "What was decided?" }),
    draft.footer(decision.answer ? "Replace the answer" : "Record the answer", discard),
  );
  return el("section.asking", el("h3", "Your answer"), state.ledger.data.can_write ? form : readOnly("To answer"));
}

export function whyEnded(decision) {
  const ending = endingOf(decision);
  return ending && `It was ${ending}.`;
}

export function readOnly(purpose) {
  const remedy = "run `bicameral dashboard` in the project. This link was given to an agent, so it only reads.";
  return el("p.absent", withCode(`${purpose}, ${remedy}`));
}
