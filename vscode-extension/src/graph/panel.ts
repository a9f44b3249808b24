// The control-flow graph's panel. It follows the cursor; webview/graph.ts draws it.
import * as vscode from "vscode";
import { editorCommand } from "../commands";
import { debounce } from "../debounce";
import { activeNirEditor, cursorOf, lineStart } from "../language";
import type { ControlFlow } from "../protocol";
import type { Server } from "../server";
import type { FromWebview, ToWebview } from "./messages";

export function registerGraph(server: Server, assets: vscode.Uri): vscode.Disposable[] {
  let panel: vscode.WebviewPanel | undefined;
  let shown: { editor: vscode.TextEditor; graph: ControlFlow } | undefined;

  async function load(editor: vscode.TextEditor): Promise<void> {
    shown = { editor, graph: await server.request("nirls/controlFlow", cursorOf(editor)) };
  }

  function draw(): void {
    if (!panel || !shown) return;
    panel.title = `Control flow of ${shown.graph.function}`;
    const message: ToWebview = { graph: shown.graph, cursorLine: shown.editor.selection.active.line };
    void panel.webview.postMessage(message);
  }

  function receive(message: FromWebview): void {
    if (message.kind === "ready") {
      draw();
    } else if (shown) {
      const { document, viewColumn } = shown.editor;
      void vscode.window.showTextDocument(document, { viewColumn, selection: lineStart(message.line) });
    }
  }

  async function show(editor: vscode.TextEditor): Promise<void> {
    await load(editor);
    if (!panel) {
      panel = createPanel(assets);
      panel.webview.onDidReceiveMessage(receive);
      panel.onDidDispose(() => {
        panel = shown = undefined;
      });
    }
    panel.reveal(undefined, true);
    draw();
  }

  const follow = debounce(() => {
    const editor = activeNirEditor();
    // Where there is no function to draw, the last graph stays.
    if (panel?.visible && editor) load(editor).then(draw, () => {});
  });

  return [
    editorCommand("showGraph", show),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeTextEditorSelection(follow),
    vscode.workspace.onDidChangeTextDocument(follow),
    { dispose: () => panel?.dispose() },
  ];
}

function createPanel(assets: vscode.Uri): vscode.WebviewPanel {
  const panel = vscode.window.createWebviewPanel(
    "nirls.graph",
    "Control flow",
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    { enableScripts: true, localResourceRoots: [assets] },
  );
  const { webview } = panel;
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name));
  webview.html = `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy"
              content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
        <link rel="stylesheet" href="${asset("graph.css")}">
      </head>
      <body><script src="${asset("graph.js")}"></script></body>
    </html>`;
  return panel;
}
