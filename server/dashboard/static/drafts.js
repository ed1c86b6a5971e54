// One form's text, and sending it. What is typed outlives updates, refusals, navigation and reloading.

import { call, decisionRoute } from "./api.js";
import { announce, el } from "./dom.js";
import { failure, number, withCode } from "./parts.js";
import { draftsOn, isUnread, keyOfForm, seen, takeIn } from "./seen.js";
import { changed, state } from "./state.js";

const MOST_CHARACTERS = 10000;
const UNSHARED = "Your team sees it once `.bicameral/events` is committed and pushed.";

const sending = new Set();

export class Draft {
  /** `name` tells a decision's forms apart. `closed` says why this one can no longer be sent, if it can't. */
  constructor(decision, name, closed = "") {
    Object.assign(this, { decision, closed });
    const earlier = draftsOn(decision).find(([key]) => key.endsWith(` ${name}`));
    this.key = keyOfForm(name, earlier?.[0]);
  }

  get text() {
    return state.drafts.get(this.key)?.text ?? "";
  }

  /** What a form that the reader opened is about, as it was shown to them. */
  get about() {
    return state.drafts.get(this.key)?.about;
  }

  /** Whatever others do, a form that the reader is using stays: or their keys would land on the page. */
  get isInUse() {
    const isFocused = document.activeElement?.form?.dataset.key === this.key;
    const isOvertaken = isUnread(this.decision) && this.#node !== null;
    return Boolean(this.text || state.refusals.has(this.key) || sending.has(this.key) || isFocused || isOvertaken);
  }

  open(about) {
    state.drafts.set(this.key, { text: this.text, seen: seen(), about });
  }

  focus() {
    this.#node?.querySelector("textarea").focus();
  }

  /**
   * `body` gives what to post to `action`, and `outcome` is announced once that is recorded.
   * `onConflict` is given the decision as it is shown beside a refusal.
   */
  form(kind, { action, body, outcome, onConflict }, ...content) {
    const onsubmit = (event) => {
      event.preventDefault();
      this.send(action, body(), outcome, onConflict);
    };
    return el(`form.${kind}`, { "data-key": this.key, onsubmit }, ...content);
  }

  field(properties) {
    const oninput = (event) => {
      const [text, wasTooLong] = [event.target.value, this.#excess];
      state.drafts.set(this.key, text || this.about ? { text, seen: seen(), about: this.about } : undefined);
      if (wasTooLong) state.refusals.delete(this.key);
      if (wasTooLong || this.#excess || this.closed) changed();
    };
    return el("textarea", { ...properties, dir: "auto", value: this.text, oninput });
  }

  problem() {
    const message = this.#excess || state.refusals.get(this.key);
    return failure(message && new Error(message));
  }

  footer(verb, ...otherButtons) {
    const problem = this.problem();
    return [
      problem,
      this.closed && !problem && el("p.quiet", { role: "status" }, this.closed),
      el(
        "p.sending",
        el("button.primary", { "aria-disabled": sending.has(this.key) && "true", onclick: once }, verb),
        otherButtons,
        this.closed && this.discardButton(),
        state.ledger.data.mode === "team" && el("span", withCode(UNSHARED)),
      ),
    ];
  }

  discardButton(label = "Discard mine") {
    const onclick = () => {
      this.#clear();
      if (this.closed) takeIn(this.decision);
      changed();
    };
    return el("button.plain", { type: "button", onclick }, label);
  }

  async send(action, fields, outcome, onConflict) {
    if (sending.has(this.key)) return;
    const [words, route] = [seen(), state.decision.route];
    const refusal = this.#excess || (this.closed && !isUnread(this.decision) && `Nothing was recorded. ${this.closed}`);
    if (refusal) return this.#refuse(refusal);
    state.refusals.delete(this.key);
    sending.add(this.key);
    changed();
    try {
      const body = { ...fields, revision: words.revision };
      const written = await call(`${decisionRoute(words.decision_id)}/${action}`, { body });
      state.decision.accept(route, written);
      takeIn(written);
      this.#clear();
      announce(outcome);
    } catch (error) {
      // The refusal and the change appear together. Only then does sending again apply to the new words.
      const now = error.status === 409 && (await call(route).catch(() => null));
      if (now) state.decision.accept(route, now);
      if (now && now.revision !== words.revision) takeIn(now, words);
      if (now && this.#node) onConflict?.(now);
      this.#refuse(error.message);
    }
    sending.delete(this.key);
    state.decision.expire();
    state.ledger.expire();
    changed();
  }

  get #node() {
    return document.querySelector(`form[data-key="${CSS.escape(this.key)}"]`);
  }

  get #excess() {
    const count = this.text.length > MOST_CHARACTERS ? [...this.text].length : 0;
    const limit = `The text has ${number(count)} characters, and the limit is ${number(MOST_CHARACTERS)}.`;
    return count > MOST_CHARACTERS && `${limit} None of it was cut: shorten it to send it.`;
  }

  #refuse(message) {
    state.refusals.set(this.key, message);
    announce(message);
    changed();
  }

  #clear() {
    state.drafts.delete(this.key);
    state.refusals.delete(this.key);
    if (this.#node?.contains(document.activeElement)) document.querySelector(".pane").focus({ preventScroll: true });
  }
}

/** The second half of a double click would accept a change that the first half was refused for. */
export function once(event) {
  if (event.detail > 1) event.preventDefault();
  return !event.defaultPrevented;
}

/** For a decision that is gone, with its forms. */
export function orphanedDrafts(id) {
  const texts = state.drafts.entries().filter(([key, { text }]) => text && key.startsWith(`${id} `));
  const kept = ([, { text }]) => el("textarea", { readonly: true, "aria-label": "What you typed", value: text });
  return texts.length > 0 && el("section.asking", el("h3", "What you typed"), texts.map(kept));
}
