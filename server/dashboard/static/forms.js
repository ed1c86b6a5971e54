// The two things that a reader can write: a sign-off and an answer. What is typed outlives updates and navigation.

import { call, decisionRoute } from "./api.js";
import { announce, el } from "./dom.js";
import { failure, notice, withCode } from "./parts.js";
import { changed, state } from "./state.js";

const MOST_CHARACTERS = 10000;

export function ratifyForm(decision) {
  if (!state.ledger.data.can_write) return readOnly("Nobody has signed this off. To do so");
  const draft = new Draft("ratify", decision);
  const signer = state.signer ?? state.ledger.data.author;
  const name = el("input", { required: true, value: signer, oninput: (event) => (state.signer = event.target.value) });
  return el(
    "form.ratify",
    { onsubmit: (event) => draft.send(event, { signer: state.signer ?? signer, note: draft.text }, "Ratified") },
    el("p.quiet", "Ratifying records, for good, that this wording is what the team wants. It changes no status."),
    el("label", "Signer", name),
    el("label", "Note (optional)", draft.field({ rows: 1 })),
    draft.footer("Ratify", "It was reworded while you were typing. Read it again before you sign."),
  );
}

export function answerForm(decision) {
  const draft = new Draft("answer", decision);
  // If someone else answers first, the form stays for as long as it holds the reader's words.
  if (decision.retracted || !(decision.status === "gap" || draft.text)) return null;
  const form = el(
    "form.answering",
    { onsubmit: (event) => draft.send(event, { text: draft.text }, "Answered") },
    draft.field({ rows: 3, required: true, "aria-label": "Your answer", placeholder: "What was decided?" }),
    draft.footer(
      decision.answer ? "Replace the answer" : "Record the answer",
      decision.answer ? "Someone answered while you were typing." : "It was reworded while you were typing.",
    ),
  );
  return el("section.asking", el("h3", "Your answer"), state.ledger.data.can_write ? form : readOnly("To answer"));
}

function readOnly(purpose) {
  const remedy = "run `bicameral dashboard` in the project. This link was given to an agent, so it only reads.";
  return el("p.absent", withCode(`${purpose}, ${remedy}`));
}

class Draft {
  constructor(action, decision) {
    this.action = action;
    this.decision = decision;
    this.key = `${action} ${decision.decision_id}`;
  }

  get kept() {
    return state.drafts.get(this.key) ?? {};
  }

  get text() {
    return this.kept.text ?? "";
  }

  field(properties) {
    const oninput = (event) => {
      const text = event.target.value;
      this.keep({ text, begunAt: text ? (this.kept.begunAt ?? this.decision.revision) : null });
    };
    return el("textarea", { ...properties, dir: "auto", maxlength: MOST_CHARACTERS, value: this.text, oninput });
  }

  footer(verb, ifOvertaken) {
    const { begunAt, error, isSending } = this.kept;
    return [
      begunAt && begunAt !== this.decision.revision && notice("pending", { role: "alert" }, ifOvertaken),
      failure(error),
      el(
        "p.sending",
        el("button.primary", { "aria-disabled": isSending && "true" }, verb),
        state.ledger.data.mode === "team" && withCode("Your team sees it once `.bicameral/events` is pushed."),
      ),
    ];
  }

  async send(event, fields, outcome) {
    event.preventDefault();
    if (this.kept.isSending) return;
    const route = decisionRoute(this.decision.decision_id);
    this.keep({ isSending: true, error: null });
    changed();
    try {
      const body = { ...fields, revision: this.decision.revision };
      state.decision.accept(route, await call(`${route}/${this.action}`, { body }));
      state.drafts.delete(this.key);
      announce(outcome);
    } catch (error) {
      this.keep({ isSending: false, error });
      announce(error.message);
      state.decision.expire();
    }
    state.ledger.expire();
    changed();
    if (document.activeElement === document.body) document.querySelector(".pane")?.focus({ preventScroll: true });
  }

  keep(fields) {
    state.drafts.set(this.key, { ...this.kept, ...fields });
  }
}
