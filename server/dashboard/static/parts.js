// The words and small pieces that every view shares.

import { el, groupBy, icon } from "./dom.js";

// Made once, since that costs far more than using them.
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z";

export const ICONS = {
  back: "M9.5 3.5 5 8l4.5 4.5",
  conflict: "M2.5 5h10M10 2.5 12.5 5 10 7.5M13.5 11h-10M6 8.5 3.5 11 6 13.5",
  ratified: "M8 1.75 2.75 3.5v4.25c0 3.25 2.25 5.5 5.25 6.5 3-1 5.25-3.25 5.25-6.5V3.5zM5.75 8l1.5 1.5 3-3",
  rule: "M3 4h10M3 8h10M3 12h6",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3",
};

// Most urgent first. Each has a shape as well as a colour.
export const STATUSES = {
  drifted: {
    name: "Drifted",
    gist: "Code has changed",
    meaning: "Its code changed after it was checked, or was judged to break this decision.",
    outline: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.01",
  },
  gap: {
    name: "Open question",
    plural: "Open questions",
    gist: "Need an answer",
    meaning: "Nobody has answered this yet. Once answered, it is a decision.",
    outline: `${RING}M6.25 6.25a1.75 1.75 0 1 1 2.5 1.6c-.5.25-.75.6-.75 1.15M8 11.25v.01`,
  },
  pending: {
    name: "Pending",
    gist: "Code awaits a check",
    meaning: "It is bound to code, but nobody has confirmed that this code does what it says.",
    outline: `${RING}M8 4.75V8l2.25 1.5`,
  },
  ungrounded: {
    name: "Ungrounded",
    gist: "Not bound to code",
    meaning: "No code is bound to it, so it may not be built yet, and nothing would notice a change.",
    outline: RING,
  },
  reflected: {
    name: "Reflected",
    gist: "Code does as decided",
    meaning: "Its code was checked against it, and does the same now as it did then.",
    outline: `${RING}M5.25 8.25l2 2 3.5-4`,
  },
  superseded: {
    name: "Superseded",
    gist: "No longer in force",
    meaning: "It is no longer in force, so its code is free to change.",
    outline: `${RING}M5.25 8h5.5`,
  },
};

export function statusBadge(status) {
  return el(`span.badge.${status}`, icon(STATUSES[status].outline), STATUSES[status].name);
}

/** It is no status: it marks the drift that is plainest, where a value that the decision states has changed. */
export function contradictionBadge() {
  return el("span.badge.drifted.loud", "Code contradicts it");
}

/** The share of each status among these decisions. */
export function statusBar(rows) {
  const byStatus = groupBy(rows, (row) => row.status);
  const present = Object.keys(STATUSES).filter((status) => byStatus.has(status));
  const said = present.map((status) => `${STATUSES[status].name}: ${byStatus.get(status).length}`).join(", ");
  const shares = present.map((status) => el(`span.${status}`, { grow: byStatus.get(status).length }));
  return el("span.bar", { role: "img", "aria-label": said, title: said }, shares);
}

export function authorOf({ author, by_agent }) {
  return by_agent ? `an agent for ${author}` : author;
}

export function isInForce(decision) {
  return !endingOf(decision) && decision.status !== "gap";
}

export function endingOf({ status, retracted }) {
  return retracted ? "retracted" : status === "superseded" ? status : "";
}

export function featureOf(row) {
  return row.feature_group ?? "Uncategorized";
}

/** `tone` is a status, or "conflict". */
export function notice(tone, ...content) {
  return el(`div.notice.${tone}`, ...content);
}

export function failure(error) {
  return error && notice("drifted", { role: "alert" }, withCode(error.message));
}

export function unreadable({ problem_count, problems }) {
  if (!problem_count) return null;
  return notice(
    "pending",
    el(
      "details",
      el("summary", `${counted(problem_count, "stored line")} can't be read, so something may be missing`),
      problems.map((problem) => el("p", problem)),
      el("p", withCode("`bicameral doctor` lists them all, and says what to do.")),
    ),
  );
}

/** What to do about an empty page: each step is a title, a hint and a command. */
export function steps(all) {
  const step = ([title, hint, command]) => el("li", el("strong", title), el("p", hint), el("code", command));
  return el("ol", all.map(step));
}

/** Text in which `this` is code. */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, position) => (position % 2 ? el("code", part) : part));
}

/** Both texts, each with a mark on the words between what they start and end with. */
export function withChangeMarked(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/[\p{L}\p{N}_]+|./gsu) ?? []);
  const shortest = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === now[start]) start++;
  while (start + end < shortest && old.at(-1 - end) === now.at(-1 - end)) end++;
  return [old, now].map((words) => {
    const part = (from, to) => words.slice(from, to).join("");
    return [part(0, start), el("mark", part(start, words.length - end)), part(words.length - end)];
  });
}

export function number(count) {
  return count.toLocaleString("en");
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A moment in the reader's time zone, or a day as it is. A source may date itself in any words. */
export function when(text) {
  const date = new Date(text);
  if (!/^\d{4}-\d\d-\d\d/.test(text) || Number.isNaN(date.getTime())) return text;
  return el("time", { datetime: text }, (text.length === 10 ? DAY : MOMENT).format(date));
}

/** The parts that are present, with a dot between each two. */
export function dotted(...parts) {
  return parts.filter(Boolean).map((part, position) => [position > 0 && " · ", part]);
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
