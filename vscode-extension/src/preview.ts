// "Preview Pass": a lowering as a side-by-side diff that follows its document, and can be applied.
import * as vscode from "vscode";
import { command, editorCommand } from "./commands";
import { debounce } from "./debounce";
import { allTabs, cursorOf, fileName, LANGUAGE, rangeOf, uriIn } from "./language";
import { notify } from "./messages";
import type { Cursor, Preview, Sides } from "./protocol";
import { ReadonlyFiles, readonlyUri } from "./readonly";
import type { Server } from "./server";

const SCHEME = "nir-preview";

type Query = Cursor & { name: string; side: keyof Sides };

export function registerPreview(server: Server): vscode.Disposable[] {
  let latest: { of: string; preview: Promise<Preview> } | undefined;

  /** Both sides, and then the edits, come from one run of the pass. */
  async function previewOf({ textDocument, position, name }: Omit<Query, "side">) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(textDocument.uri));
    const params = { textDocument, position, name };
    const { version } = document;
    const of = JSON.stringify([params, version]);
    if (latest?.of !== of) {
      latest = { of, preview: server.longRequest(`Running ${name}`, "nirls/previewPass", params) };
    }
    return { document, version, ...(await latest.preview) };
  }

  async function show(editor: vscode.TextEditor): Promise<void> {
    const cursor = cursorOf(editor);
    const passes = await server.longRequest("Trying the passes", "nirls/passes", cursor);
    if (passes.length === 0) return notify("No pass would change this dump.");
    const picked = await vscode.window.showQuickPick(
      passes.map(({ name, description }) => ({ label: name, detail: description })),
      { placeHolder: "The passes that would change this dump" },
    );
    if (!picked) return;
    const name = picked.label;
    latest = undefined;
    await previewOf({ ...cursor, name }); // a refusal opens no diff
    const [before, after] = ["before", "after"].map((side) =>
      readonlyUri(SCHEME, `${side} ${name}`, { ...cursor, name, side }),
    );
    const title = `${fileName(editor.document.uri)} ↔ ${name}`;
    await vscode.commands.executeCommand("vscode.diff", before, after, title);
    vscode.window.setStatusBarMessage("To apply the pass, click $(check) above the diff.", 8000);
  }

  async function apply(): Promise<void> {
    const shown = uriIn(vscode.window.tabGroups.activeTabGroup.activeTab);
    if (shown?.scheme !== SCHEME) return;
    const { document, version, edits, after } = await previewOf(JSON.parse(shown.query));
    if (vscode.workspace.fs.isWritableFileSystem(document.uri.scheme) === false) {
      // A dump of a log is read-only, so its result becomes a new file.
      const copy = await vscode.workspace.openTextDocument({ language: LANGUAGE, content: after });
      await vscode.window.showTextDocument(copy);
    } else {
      const editor = await vscode.window.showTextDocument(document, { preview: false });
      if (document.version !== version)
        throw new Error("The file has changed since. Preview the pass again.");
      await editor.edit((builder) => {
        for (const { range, newText } of edits) builder.replace(rangeOf(range), newText);
      });
    }
    // VS Code may have replaced its `Tab` objects meanwhile, and refuses to close an old one.
    await vscode.window.tabGroups.close(allTabs().filter((tab) => `${uriIn(tab)}` === `${shown}`));
  }

  const files = new ReadonlyFiles<Query>(SCHEME, async (query) => (await previewOf(query))[query.side]);
  const refresh = debounce(() => {
    latest = undefined;
    files.refresh(() => true);
  }, 500);

  return [
    files.register(),
    server.onDidDiagnose(refresh),
    editorCommand("previewPass", show),
    command("applyPreview", apply),
  ];
}
