import * as vscode from "vscode";
import { type Binding, regionsRequest } from "./protocol";
import type { Server } from "./server";
import { byUrgency } from "./statuses";
import { messageOf } from "./text";

/** An icon in the gutter at each bound range's first line, and a bar down its side. */
export function createGutterMarks(server: Server, extension: vscode.Uri): vscode.Disposable {
  const marks = ["drifted", "pending", "reflected"].map((status) => ({
    status,
    // Only the first line gets an icon, since a click on one can't set a breakpoint.
    icon: vscode.window.createTextEditorDecorationType({
      gutterIconPath: vscode.Uri.joinPath(extension, "icons", `${status}.svg`),
      gutterIconSize: "contain",
    }),
    bar: vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      borderStyle: "solid",
      borderWidth: "0 0 0 2px",
      borderColor: new vscode.ThemeColor(`bicameral.${status}`),
    }),
  }));

  async function mark(editor: vscode.TextEditor): Promise<void> {
    const wanted = server.state === "running" && vscode.workspace.getConfiguration("bicameral").get("gutter");
    const version = editor.document.version;
    const bindings = wanted ? await bindingsIn(server, editor.document) : [];
    if (editor.document.version !== version) return mark(editor);
    const lines = worstStatusByLine(bindings);
    const firstLines = worstStatusByLine(bindings.map((one) => ({ ...one, lines: [one.lines[0], one.lines[0]] })));
    for (const { status, icon, bar } of marks) {
      editor.setDecorations(icon, rangesOf(status, firstLines));
      editor.setDecorations(bar, rangesOf(status, lines));
    }
  }

  function markAll(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      mark(editor).catch((error: unknown) => server.log.warn(`Could not mark the gutter: ${messageOf(error)}`));
    }
  }

  return vscode.Disposable.from(
    ...marks.flatMap(({ icon, bar }) => [icon, bar]),
    server.onDidChange(markAll),
    vscode.window.onDidChangeVisibleTextEditors(markAll),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("bicameral.gutter")) markAll();
    }),
  );
}

export async function bindingsIn(server: Server, document: vscode.TextDocument): Promise<Binding[]> {
  if (document.uri.scheme !== "file") return [];
  return (await server.request(regionsRequest, { textDocument: { uri: document.uri.toString() } })).regions;
}

function worstStatusByLine(bindings: Binding[]): Map<number, string> {
  const statuses = new Map<number, string>();
  for (const { lines, status } of bindings.toSorted(byUrgency).reverse()) {
    for (let line = lines[0] - 1; line < lines[1]; line++) statuses.set(line, status);
  }
  return statuses;
}

function rangesOf(wanted: string, statuses: Map<number, string>): vscode.Range[] {
  return [...statuses].filter(([, status]) => status === wanted).map(([line]) => new vscode.Range(line, 0, line, 0));
}
