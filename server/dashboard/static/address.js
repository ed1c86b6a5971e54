// What is on show lives in the URL's fragment, so links, reloading and the Back button all work.

const FIELDS = ["page", "status", "feature", "ratified", "q", "decision", "offset"];

export const NO_FILTERS = { status: "", feature: "", ratified: "", q: "" };

export function here() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(FIELDS.map((name) => [name, given.get(name) ?? ""]));
}

/** The present address, with these fields changed. */
export function linkWith(changes) {
  return linkTo({ ...here(), ...changes });
}

export function linkTo(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
}

export function go(changes) {
  location.hash = linkWith(changes);
}

/** Without a step in the history: for each letter of a search, or each press of an arrow key. */
export function replace(link) {
  history.replaceState(null, "", link);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
