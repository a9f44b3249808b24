// Hands the server those Python files that hold algebraic rules, and no others. As a language of the
// client, Python would start the server for every script and be offered NIR's formatter.
import * as vscode from "vscode";
import type { Client } from "./client";
import type { Server } from "./server";

const START_OF_A_RULE = /\(\s*\(\s*['"][~!]?[a-z]\w+/;
const SIGN_OF_NIR =
  /nir_algebraic|['"][~!]?(?:[fiu](?:add|sub|mul|neg|abs|min|max|lt|ge|eq|ne|and|or|xor|not|sh[lr])|bcsel)\b/;

export function registerRuleFiles(server: Server): vscode.Disposable[] {
  let client: Client | undefined;
  const sent = new Set<vscode.TextDocument>();
  const send = (method: string, params: object) =>
    client?.sendNotification(`textDocument/${method}`, params).catch(() => {});

  function consider(document: vscode.TextDocument): void {
    if (
      document.uri.scheme !== "file" ||
      !document.uri.path.endsWith(".py") ||
      document.languageId !== "python"
    )
      return;
    const text = document.getText();
    if (!(START_OF_A_RULE.test(text) && SIGN_OF_NIR.test(text))) return;
    if (!client) return void server.started();
    sent.add(document);
    send("didOpen", client.code2ProtocolConverter.asOpenTextDocumentParams(document));
  }

  function change(event: vscode.TextDocumentChangeEvent): void {
    const { document } = event;
    if (!client || !sent.has(document)) {
      consider(document);
    } else if (event.contentChanges.length) {
      send(
        "didChange",
        client.code2ProtocolConverter.asChangeTextDocumentParams(event, document.uri, document.version),
      );
    }
  }

  vscode.workspace.textDocuments.forEach(consider);
  return [
    server.onDidStart((started) => {
      client = started;
      sent.clear();
      vscode.workspace.textDocuments.forEach(consider);
    }),
    vscode.workspace.onDidOpenTextDocument(consider),
    vscode.workspace.onDidChangeTextDocument(change),
    vscode.workspace.onDidCloseTextDocument((document) => {
      if (sent.delete(document)) send("didClose", { textDocument: { uri: document.uri.toString() } });
    }),
  ];
}
