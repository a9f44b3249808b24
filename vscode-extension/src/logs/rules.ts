// Mesa's rule language in a log: the rules behind a pass, as links, and a search by pattern.
import * as vscode from "vscode";
import { command } from "../commands";
import { DUMP_SCHEME, fileName, isServed, lineStart, locationOf, openDocumentAt } from "../language";
import { count, notify } from "../messages";
import type { FiredRule } from "../protocol";
import type { Server } from "../server";
import { dumpOf, dumpUri } from "./documents";
import type { PassesView } from "./view";

export function registerRules(server: Server, view: PassesView): vscode.Disposable[] {
  let lastPattern = "";

  async function provideCodeLenses({ uri }: vscode.TextDocument, cancellation: vscode.CancellationToken) {
    const ref = vscode.workspace.getConfiguration("nirls").get("codeLens") ? dumpOf(uri) : undefined;
    return ref
      ? (await server.request("nirls/passRules", ref, { cancellation }).catch(() => [])).map(lensOf)
      : [];
  }

  async function findPattern(all: boolean): Promise<void> {
    const log = view.logInSight()?.toString();
    if (!log) throw new Error("Open a NIR file or a log first.");
    const pattern = await vscode.window.showInputBox({
      title: `Find in ${all ? "every dump" : "each shader's last dump"} of ${fileName(log)}`,
      prompt: "A search expression, as in nir_opt_algebraic.py",
      placeHolder: "('fmul', ('fsat', a), '#b')",
      value: lastPattern,
    });
    if (!pattern) return;
    lastPattern = pattern;
    const { matches, complete } = await server.longRequest("Searching", "nirls/grep", { log, pattern, all });
    const document = openDocumentAt(log);
    const locations = matches.map(({ key, line, dumpLine }) =>
      document && isServed(document)
        ? new vscode.Location(document.uri, lineStart(line))
        : new vscode.Location(dumpUri({ log, dump: key }), lineStart(dumpLine)),
    );
    const [first] = locations;
    if (!first) return notify(`Nothing in ${fileName(log)} matches.`);
    if (!complete) notify(`These are only the first ${count(matches.length, "place")} that match.`);
    await vscode.commands.executeCommand(
      "editor.action.showReferences",
      first.uri,
      first.range.start,
      locations,
    );
  }

  return [
    vscode.languages.registerCodeLensProvider({ scheme: DUMP_SCHEME }, { provideCodeLenses }),
    command("findPattern", () => findPattern(false)),
    command("findPatternEverywhere", () => findPattern(true)),
  ];
}

function lensOf({ line, rule, place, location }: FiredRule): vscode.CodeLens {
  const target = location && locationOf(location);
  return new vscode.CodeLens(lineStart(line), {
    title: rule,
    tooltip: place,
    command: target ? "vscode.open" : "", // an empty command makes a lens plain text
    arguments: target ? [target.uri, { selection: target.range, preview: false }] : [],
  });
}
