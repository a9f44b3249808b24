// A dump's problems are listed under its log while that is open. The dump then only underlines them.
import * as vscode from "vscode";
import { Decorations } from "../decorations";
import { allTabs, isServed, openDocumentAt, uriIn } from "../language";
import type { Server } from "../server";
import { dumpOf } from "./documents";

export function registerDumpProblems(server: Server): vscode.Disposable[] {
  const found = new Map<string, vscode.Diagnostic[]>();
  const problems = vscode.languages.createDiagnosticCollection("nirls dumps");
  const underlines = ["Error", "Warning"].map(
    (severity) =>
      new Decorations({ textDecoration: `underline wavy var(--vscode-editor${severity}-foreground)` }),
  );

  function show(): void {
    // VS Code may keep a document for minutes after its tab has closed.
    const inTabs = new Set(allTabs().map((tab) => uriIn(tab)?.toString()));
    for (const [dump, all] of found) {
      const diagnostics = inTabs.has(dump) ? all : [];
      const uri = vscode.Uri.parse(dump);
      const log = openDocumentAt(dumpOf(uri)?.log ?? "");
      const listed = log && isServed(log) ? vscode.languages.getDiagnostics(log.uri) : [];
      // The log's list may be cut short, so only what is really there is left out here.
      const codes = new Set(listed.map(({ code }) => code));
      const repeated = diagnostics.filter(({ code, severity }) => codes.has(code) && underlines[severity]);
      problems.set(
        uri,
        diagnostics.filter((each) => !repeated.includes(each)),
      );
      underlines.forEach((underline, severity) => {
        underline.set(uri, repeated.filter((each) => each.severity === severity).map(asDecoration));
      });
      if (all.length === 0) found.delete(dump);
    }
  }

  server.listed = (uri, diagnostics) => {
    if (!dumpOf(uri)) return diagnostics;
    found.set(uri.toString(), diagnostics);
    return [];
  };
  return [
    problems,
    ...underlines.flatMap((each) => each.register()),
    server.onDidDiagnose(show),
    vscode.window.tabGroups.onDidChangeTabs(show),
  ];
}

function asDecoration({ range, message }: vscode.Diagnostic): vscode.DecorationOptions {
  return { range, hoverMessage: new vscode.MarkdownString().appendText(message) };
}
