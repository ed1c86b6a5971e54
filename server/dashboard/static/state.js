// All that the page knows. Views read it, and call `changed` once they have altered it.

import { Resource } from "./api.js";

export const changes = new EventTarget();

export function changed() {
  changes.dispatchEvent(new Event("change"));
}

export const state = {
  ledger: new Resource(changed),
  decision: new Resource(changed),
  search: new Resource(changed),
  guard: new Resource(changed),
  isDisconnected: false,
  extraRows: new Map(), // by feature: how many more rows the reader asked for
  drafts: new Map(), // by form and decision: what was typed and not yet sent
  signer: null, // whoever was last named as signing
};
