import * as vscode from "vscode";
import type { Session } from "./actions";
import type { Decision } from "./protocol";
import { byUrgency, iconOf } from "./statuses";
import { inert, messageOf } from "./text";

const TYPING_PAUSE_MS = 150;

interface Item extends vscode.QuickPickItem {
  decision: Decision;
}

/** Lets the user choose among decisions. Typing filters them, and adds what the server's search finds. */
export function pickDecision({ server }: Session, title: string, decisions: Decision[]): Promise<Decision | undefined> {
  if (!decisions.length) throw new Error('No decisions are recorded here. Run "Bicameral: Record a Decision" first.');
  const all = new Map(decisions.toSorted(byUrgency).map((decision) => [keyOf(decision), itemOf(decision)]));
  const pick = vscode.window.createQuickPick<Item>();
  pick.title = title;
  pick.placeholder = "Search by topic, words, file or id";
  pick.matchOnDescription = pick.matchOnDetail = true;
  pick.items = [...all.values()];

  async function search(query: string): Promise<void> {
    const found = query.trim() ? (await server.execute("bicameral.search", { query })).decisions.map(keyOf) : [];
    if (pick.value !== query) return;
    const matches = found.flatMap((key) => all.get(key) ?? []).map((item) => ({ ...item, alwaysShow: true }));
    pick.items = [...matches, ...[...all].filter(([key]) => !found.includes(key)).map(([, item]) => item)];
  }

  let timer: NodeJS.Timeout | undefined;
  pick.onDidChangeValue((query) => {
    clearTimeout(timer);
    timer = setTimeout(() => search(query).catch((error) => server.log.warn(messageOf(error))), TYPING_PAUSE_MS);
  });
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      const [item] = pick.selectedItems;
      if (!item) return;
      resolve(item.decision);
      pick.hide();
    });
    pick.onDidHide(() => {
      clearTimeout(timer);
      resolve(undefined);
      pick.dispose();
    });
    pick.show();
  });
}

function keyOf(decision: Decision): string {
  return `${decision.folder_uri} ${decision.decision_id}`;
}

function itemOf(decision: Decision): Item {
  const places = decision.code_regions.map(({ file_path, symbol }) => (symbol ? `${file_path}:${symbol}` : file_path));
  return {
    decision,
    label: inert(decision.description),
    iconPath: iconOf(decision.status),
    description: inert([decision.status, decision.feature_group, decision.decision_id].filter(Boolean).join(" · ")),
    detail: inert(places.join(", ")),
  };
}
