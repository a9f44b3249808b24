// "Preview Pass": a lowering as a side-by-side diff of two read-only texts.
import { posix } from "node:path";
import * as vscode from "vscode";
import { editorCommand } from "./commands";
import { cursorOf } from "./language";
import type { Server } from "./server";

const SCHEME = "nir-preview";

export function registerPreview(server: Server): vscode.Disposable[] {
  const texts = new Map<string, string>();
  let serial = 0;

  function publish(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}.nir`, query: `${serial++}` });
    texts.set(uri.query, text);
    return uri;
  }

  async function preview(editor: vscode.TextEditor): Promise<void> {
    const cursor = cursorOf(editor);
    const passes = await server.longRequest("Trying the passes", "nirls/passes", cursor);
    if (passes.length === 0) {
      void vscode.window.showInformationMessage("No pass would change this dump.");
      return;
    }
    const picked = await vscode.window.showQuickPick(
      passes.map(({ name, description }) => ({ label: name, detail: description })),
      { placeHolder: "The passes that would change this dump" },
    );
    if (!picked) return;
    const name = picked.label;
    const { before, after } = await server.longRequest(`Running ${name}`, "nirls/previewPass", {
      ...cursor,
      name,
    });
    const file = posix.basename(editor.document.uri.path);
    await vscode.commands.executeCommand(
      "vscode.diff",
      publish("before", before),
      publish(name, after),
      `${file} ↔ ${name}`,
    );
  }

  return [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => texts.get(uri.query),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && texts.delete(uri.query)),
    editorCommand("previewPass", preview),
  ];
}
