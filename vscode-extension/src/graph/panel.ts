// The control-flow graph's panel. It follows the cursor; webview/graph.ts draws it.
import * as vscode from "vscode";
import { editorCommand } from "../commands";
import { debounce } from "../debounce";
import { activeNirEditor, cursorOf, fileName, lineStart } from "../language";
import { reasonOf } from "../messages";
import type { Server } from "../server";
import { loadPage } from "../webview";
import type { FromWebview, ToWebview } from "./messages";

const VIEW_TYPE = "nirls.graph";
const TITLE = "Control flow";

export function registerGraph(server: Server, assets: vscode.Uri): vscode.Disposable[] {
  let panel: vscode.WebviewPanel | undefined;
  let editor: vscode.TextEditor | undefined;
  let asked = 0;

  async function draw(): Promise<void> {
    editor = activeNirEditor() ?? editor;
    if (!panel?.visible) return;
    const turn = ++asked;
    let title = TITLE;
    let message: ToWebview = { notice: "Put the cursor in a NIR function." };
    try {
      if (editor && !editor.document.isClosed) {
        const graph = await server.request("nirls/controlFlow", cursorOf(editor));
        title = `${TITLE} of ${graph.function} · ${fileName(editor.document.uri)}`;
        message = { graph, cursorLine: editor.selection.active.line };
      }
    } catch (error) {
      message = { notice: reasonOf(error) };
    }
    if (!panel || turn !== asked) return;
    panel.title = title;
    await panel.webview.postMessage(message);
  }

  function receive(message: FromWebview): void {
    if (message.kind === "ready") {
      void draw();
    } else if (editor) {
      const { document, viewColumn } = editor;
      void vscode.window.showTextDocument(document, { viewColumn, selection: lineStart(message.line) });
    }
  }

  function adopt(created: vscode.WebviewPanel): void {
    panel = created;
    panel.onDidDispose(() => {
      panel = undefined;
    });
    panel.webview.onDidReceiveMessage(receive);
    loadPage(panel.webview, assets, "graph");
  }

  async function show(): Promise<void> {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (!panel) return adopt(vscode.window.createWebviewPanel(VIEW_TYPE, TITLE, place));
    panel.reveal(undefined, true);
    await draw();
  }

  const follow = debounce(draw);
  return [
    editorCommand("showGraph", show),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (restored) => adopt(restored),
    }),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeTextEditorSelection(follow),
    server.onDidDiagnose(follow),
  ];
}
