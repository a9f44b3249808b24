// Beside both sides of a wrong pass's diff, the values on an input that shows it. The left side is
// no document of the server's, so these are decorations and not inlay hints.
import * as vscode from "vscode";
import { Decorations, mismatchMarks } from "../decorations";
import { reportFailure } from "../messages";
import type { SideValues } from "../protocol";
import type { Server } from "../server";
import { beforeUri, dumpInActiveTab, dumpUri } from "./documents";
import type { Logs } from "./log";
import type { PassesView } from "./view";

const LINE_END = 1 << 20;

export function registerCounterexamples(server: Server, logs: Logs, view: PassesView): vscode.Disposable[] {
  const mismatches = mismatchMarks();
  const values = new Decorations({
    after: {
      color: new vscode.ThemeColor("editorInlayHint.foreground"),
      backgroundColor: new vscode.ThemeColor("editorInlayHint.background"),
      margin: "0 0 0 1ch",
    },
  });
  let shown = new WeakSet<object>();

  async function show(): Promise<void> {
    const ref = dumpInActiveTab();
    if (!ref) return;
    const judgement = (await logs.known(ref.log))?.judgements.get(ref.dump);
    if (judgement?.verdict !== "wrong" || shown.has(judgement)) return;
    const ofThisVersion = shown.add(judgement);
    const { before, after } = await server.longRequest(
      "Replaying the counterexample",
      "nirls/counterexample",
      ref,
    );
    if (shown !== ofThisVersion) return;
    decorate(beforeUri(ref), before);
    decorate(dumpUri(ref), after);
  }

  function decorate(uri: vscode.Uri, { labels, line }: SideValues): void {
    // In a narrow diff the values run off the edge, so the mismatch has them as a hover too.
    const mismatch = labels.filter((label) => label.line === line);
    mismatches.set(
      uri,
      mismatch.map(({ line, text }) => ({
        range: new vscode.Range(line, 0, line, LINE_END),
        hoverMessage: new vscode.MarkdownString().appendText(text),
      })),
    );
    const strong = new vscode.ThemeColor("editor.foreground");
    values.set(
      uri,
      labels.map((label) => ({
        range: new vscode.Range(label.line, LINE_END, label.line, LINE_END),
        renderOptions: {
          after: { contentText: label.text, color: label.line === line ? strong : undefined },
        },
      })),
    );
  }

  return [
    ...mismatches.register(),
    ...values.register(),
    vscode.window.tabGroups.onDidChangeTabs(() => show().catch(reportFailure)),
    view.tree.onDidChangeTreeData(() => show().catch(reportFailure)),
    logs.onDidChange(() => {
      shown = new WeakSet();
      mismatches.clear();
      values.clear();
      show().catch(reportFailure);
    }),
  ];
}
