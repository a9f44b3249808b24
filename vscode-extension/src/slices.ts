// Fades, and can fold, the lines outside a slice. The server's own fading stops at VS Code's 500 markers.
import * as vscode from "vscode";
import { command, editorCommand } from "./commands";
import { Decorations } from "./decorations";
import { cursorOf } from "./language";
import { notify } from "./messages";
import type { Cursor, Slice } from "./protocol";
import type { Server } from "./server";

const { executeCommand } = vscode.commands;

export function registerSlices(server: Server): vscode.Disposable[] {
  const faded = new Decorations({ opacity: "0.25" }, (isShown) =>
    executeCommand("setContext", "nirls.showsSlice", isShown),
  );
  let folded: { uri: vscode.Uri; selections: vscode.Selection[] } | undefined;

  async function show({ textDocument }: Cursor, execute: () => Promise<Slice>): Promise<void> {
    const { hidden, summary } = await execute();
    const uri = vscode.Uri.parse(textDocument.uri);
    await showAll();
    faded.set(
      uri,
      hidden.map(({ startLine, endLine }) => ({ range: new vscode.Range(startLine, 0, endLine + 1, 0) })),
    );
    // A fold keeps its first line in sight.
    const selections = hidden
      .filter(({ startLine, endLine }) => endLine > startLine)
      .map(({ startLine, endLine }) => new vscode.Selection(startLine, 0, endLine, 1));
    const fold = async () => {
      folded = { uri, selections };
      await withSelections(folded, "editor.createFoldingRangeFromSelection");
    };
    notify(summary, { "Fold the Rest": fold, "Show All Lines": showAll });
  }

  async function showAll(): Promise<void> {
    faded.clear();
    if (folded) await withSelections(folded, "editor.removeManualFoldingRanges");
    folded = undefined;
  }

  const slice = (direction: string) => (editor: vscode.TextEditor) =>
    executeCommand("nirls.showSlice", { ...cursorOf(editor), direction });

  server.overrides.set("nirls.showSlice", show);
  return [
    ...faded.register(),
    editorCommand("sliceBackward", slice("backward")),
    editorCommand("sliceForward", slice("forward")),
    command("showAllLines", showAll),
  ];
}

/** VS Code makes and removes folds only at the selections of the focused editor. */
async function withSelections(
  { uri, selections }: { uri: vscode.Uri; selections: vscode.Selection[] },
  action: string,
): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.toString() !== uri.toString() || selections.length === 0) return;
  const { selection } = editor;
  editor.selections = selections;
  await executeCommand("workbench.action.focusActiveEditorGroup");
  await executeCommand(action);
  editor.selection = selection;
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
