// A decision's code, and how it differs from the code that was checked.

import { el } from "./dom.js";
import { authorOf, counted, dotted, isInForce, statusBadge, when, withChangeMarked, withCode } from "./parts.js";

const MOST_LINES = 400;
const GUESS = "The bound code is gone from where it was, and this only looks like it";
const LINE_KINDS = { "+": "added", "-": "removed", " ": "same" };

export function codeOf(decision) {
  const inForce = isInForce(decision);
  const hasBinding = decision.rules.length > 0 || decision.code_regions.some((region) => region.kind !== "scope");
  const urgency = ({ status, changes = [] }) => (status === "drifted") + changes.some((each) => each.contradicts);
  const inOrder = [...decision.code_regions].sort((a, b) => urgency(b) - urgency(a));
  return [
    !hasBinding && unbound(decision, inForce),
    inOrder.map((region) => (region.kind === "scope" ? scope(region) : bound(region, inForce))),
  ];
}

function unbound({ suggestions, no_code }, inForce) {
  if (no_code) return el("p.absent", "Someone has said that no code carries it out.");
  return el(
    "div.absent",
    el("p", "No code is bound to it."),
    suggestions.length > 0 && el("p", "A search suggests these, but nobody has confirmed them:"),
    suggestions.map((each) => el("p", el("code", `${each.file_path}:${each.symbol || each.lines.join("-")}`))),
    inForce && el("p", withCode("An engineer can bind it in an editor, or with `bicameral review`.")),
  );
}

function scope(region) {
  return el("p.absent", "It applies to everything in ", el("code", region.file_path), ". That never drifts.");
}

function bound(region, inForce) {
  const [first, last] = region.lines;
  const isPresent = !region.is_removed;
  const hasBody = typeof region.code_body === "string";
  const lines = first === last ? `line ${first}` : `lines ${first}–${last}`;
  const remark = inForce && (region.drift_evidence || region.note);
  return el(
    "div.region",
    { "data-key": region.region_id },
    el(
      "header",
      el("p", dotted(region.symbol && el("strong", region.symbol), region.file_path, isPresent ? lines : "removed")),
      region.is_guess && el("span.guess.badge.pending", { title: GUESS }, "Location is a guess"),
      inForce && statusBadge(region.status),
    ),
    remark && el(`p.remark.${region.status}`, withCode(remark)),
    inForce && region.diff ? [diff(region.diff), hasBody && folded(region)] : hasBody && present(region),
    inForce && watched(region.watched),
    region.last_verdict && verdict(region.last_verdict),
  );
}

/** What the status rests on besides the code on show, and what it can't. */
function watched({ helpers, unfollowed_calls }) {
  const named = (state) => helpers.filter((each) => each.state === state).map((each) => each.symbol);
  const lists = [
    ["Also watched: ", named("watched")],
    ["Said not to matter: ", named("ignored")],
    ["Calls that couldn't be followed: ", unfollowed_calls],
  ];
  return lists.map(
    ([heading, names]) =>
      names.length > 0 && el("p.footnote", heading, dotted(...names.map((name) => el("code", name)))),
  );
}

/** Open from the start if the diff shows none of it, as when only a constant changed. */
function folded(region) {
  const inDiff = new Set(region.diff.split("\n").map((line) => line.slice(1)));
  const open = !region.code_body.split("\n").some((line) => line.trim() && inDiff.has(line));
  return el("details", { open }, el("summary", "The code as it is now"), present(region));
}

function present({ code_body, code_truncated, constants, lines }) {
  const rows = code_body.split("\n").map((text, offset) => ({ kind: "same", number: lines[0] + offset, text }));
  const values = Object.entries(constants).filter(([, value]) => value);
  return [
    listing(rows, "Code"),
    code_truncated && el("p.footnote", "The rest is too long to show here."),
    values.length > 0 && el("p.footnote", "It reads ", dotted(...values.map((pair) => el("code", pair.join(" = "))))),
  ];
}

export function diff(unified, later = "Now") {
  const rows = [];
  let [path, number] = ["", 0];
  for (const line of unified.split("\n")) {
    const header = /^(?:--- .* \(verified\)|\+\+\+ (.*) \(now\))$/.exec(line);
    const hunk = /^@@ -\S+ \+(-?\d+)\S* @@ ?(.*)/.exec(line);
    if (header) {
      path = header[1];
    } else if (hunk) {
      number = Number(hunk[1]);
      rows.push({ kind: "place", text: dotted(path, hunk[2]) });
    } else {
      const kind = LINE_KINDS[line[0]];
      if (!kind) {
        rows.push({ kind: "place", text: line });
        continue;
      }
      rows.push({ kind, number: kind === "removed" ? null : number++, sign: line[0], text: line.slice(1) });
    }
  }
  markChangedWords(rows);
  const hasRemoved = rows.some((row) => row.kind === "removed");
  const key = el("p.key", hasRemoved && el("span.removed", "− When it was checked"), el("span.added", `+ ${later}`));
  return [listing(rows, "Changes to the code"), key];
}

/** Where one line replaced one other, pick out the words that changed. */
function markChangedWords(rows) {
  rows.forEach((before, at) => {
    const after = rows[at + 1];
    const isAlone = rows[at - 1]?.kind !== "removed" && rows[at + 2]?.kind !== "added";
    if (before.kind !== "removed" || after?.kind !== "added" || !isAlone) return;
    [before.text, after.text] = withChangeMarked(before.text, after.text);
  });
}

function listing(rows, label) {
  const line = ({ kind, number, sign, text }) =>
    el(`div.line.${kind}`, el("span.number", number), el("span.sign", sign), el("span.text", text));
  return [
    el("div.listing", { tabindex: 0, role: "group", "aria-label": label }, rows.slice(0, MOST_LINES).map(line)),
    rows.length > MOST_LINES && el("p.footnote", `And ${counted(rows.length - MOST_LINES, "more line")}.`),
  ];
}

function verdict({ verdict, explanation, author, by_agent, timestamp }) {
  const finding = verdict === "compliant" ? "it complied" : "it broke the decision";
  const who = authorOf({ author, by_agent });
  return el("p.footnote", `Last checked by ${who} on `, when(timestamp), `: ${finding}. `, explanation);
}
