// The words that the reader saw. A write names those, however the page has been updated under their eyes since.

import { el } from "./dom.js";
import { endingOf, notice, withChangeMarked } from "./parts.js";
import { changed, state } from "./state.js";

let visit = null; // the decision in the address, its words as the reader last took them in, and those before

/** Call for each drawing of a decision. A reader who comes back to a draft is shown what changed since. */
export function see(id, decision) {
  if (visit?.id === id) return;
  const typedFor = draftsOn(decision).map(([, draft]) => draft.seen);
  const former = typedFor.find((words) => words.revision !== decision.revision);
  visit = { id, seen: wordsOf(decision), former, keys: new Map() };
}

export function leaveUnless(id) {
  if (visit?.id !== id) visit = null;
}

export function seen() {
  return visit.seen;
}

/** It stays the same for a whole visit, so that the form does, even through a merge. */
export function keyOfForm(name, earlierKey) {
  if (!visit.keys.has(name)) visit.keys.set(name, earlierKey ?? `${visit.seen.decision_id} ${name}`);
  return visit.keys.get(name);
}

export function isUnread(decision) {
  return visit.seen.revision !== decision.revision;
}

/** The reader has been told of the change. It stays on show, unless it was their own or they dismissed it. */
export function takeIn(decision, former = null) {
  const words = wordsOf(decision);
  for (const [key, draft] of draftsOn(decision)) state.drafts.set(key, { ...draft, seen: words });
  if (visit && idsOf(decision).includes(visit.seen.decision_id)) Object.assign(visit, { seen: words, former });
}

/** A draft's key starts with its decision's id, which may since have been merged into this one. */
export function draftsOn(decision) {
  return state.drafts.entries().filter(([key]) => idsOf(decision).includes(key.split(" ")[0]));
}

/** Put what changed into the drawn decision, once: beside the button that the reader is likeliest to press. */
export function showChange(article, decision) {
  const before = isUnread(decision) ? visit.seen : visit.former;
  if (!before) return;
  const forms = [...article.querySelectorAll("form")];
  const refused = forms.find((form) => form.querySelector("[role=alert]"));
  const typedIn = forms.find((form) => form.querySelector("textarea")?.value);
  const form = refused ?? typedIn ?? forms.at(-1);
  const moment = typedIn ? "while you were typing" : "after you opened it";
  const said = `${whatHappened(before, wordsOf(decision))} ${moment}.`;
  const shown = changeNotice(before, decision, el("strong", { role: !refused && "alert" }, said));
  if (form) form.insertBefore(shown, form.querySelector(".sending"));
  else article.querySelector("header").after(shown);
}

function changeNotice(before, decision, headline) {
  const [was, now] = [before, decision].map(statementOf);
  const [old, present] = withChangeMarked(was, now);
  const side = (tone, label, words) => el(`p.${tone}`, el("strong", label), el("span", { dir: "auto" }, words));
  const onclick = (event) => {
    const form = event.currentTarget.form;
    takeIn(decision);
    changed();
    form?.querySelector("textarea")?.focus();
  };
  return notice(
    "pending.change",
    { "data-key": "change" },
    headline,
    was !== now && [side("removed", "Before", old), side("added", "Now", present)],
    isUnread(decision) && el("button.plain", { type: "button", onclick }, "I have read the change"),
  );
}

function whatHappened(before, now) {
  if (before.decision_id !== now.decision_id) return `It was merged into ${now.decision_id}`;
  if (before.ending !== now.ending) return `It was ${now.ending || "brought back"}`;
  if (before.description !== now.description) return "It was reworded";
  return before.answer !== now.answer ? "Someone answered" : "It was changed, as its timeline shows,";
}

function wordsOf(decision) {
  const { decision_id, revision, description, answer } = decision;
  return { decision_id, revision, description, answer, ending: endingOf(decision) };
}

function statementOf({ description, answer }) {
  return answer ? `${description}\nAnswer: ${answer}` : description;
}

function idsOf(decision) {
  return [decision.decision_id, ...decision.merged_ids];
}
