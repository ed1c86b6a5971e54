import * as vscode from "vscode";

/**
 * One line that VS Code shows as it is. Notifications, prompts, picks and lenses would otherwise turn
 * `[label](command:…)` into a live link and `$(name)` into an icon.
 */
export function inert(text: string): string {
  return oneLine(text).replace(/([\]$])\(/g, "$1\u200b(");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs something that the user asked for, and turns its failure into one plain message. */
export async function reportingErrors<Result>(action: () => Result | Thenable<Result>): Promise<Result | undefined> {
  try {
    return await action();
  } catch (error) {
    void vscode.window.showErrorMessage(inert(messageOf(error)));
    return undefined;
  }
}
