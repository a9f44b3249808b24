// A log's dumps as read-only documents. A URI says all that is needed to fetch its text again.
import { posix } from "node:path";
import * as vscode from "vscode";
import { DUMP_SCHEME, lineStart } from "../language";
import type { DumpLabel, DumpRef } from "../protocol";
import type { Server } from "../server";

/** The scheme of the previous dump, renumbered to match. */
const BEFORE_SCHEME = "nir-before";

export function passName({ pass }: DumpLabel): string {
  return pass ?? "(no pass named)";
}

export function logName(log: string): string {
  return posix.basename(vscode.Uri.parse(log).path);
}

export function dumpOf(uri: vscode.Uri | undefined): DumpRef | undefined {
  return uri && [DUMP_SCHEME, BEFORE_SCHEME].includes(uri.scheme) ? JSON.parse(uri.query) : undefined;
}

/** The tab is known before its editor is, and is the same whichever side of a diff has the focus. */
export function dumpInActiveTab(): DumpRef | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputTextDiff) return dumpOf(input.modified);
  return input instanceof vscode.TabInputText ? dumpOf(input.uri) : undefined;
}

function dumpUri(log: string, label: DumpLabel): vscode.Uri {
  const ref: DumpRef = { log, dump: label.dump };
  const path = `/${logName(log)}/${label.dump} ${label.pass ?? "dump"}.nir`;
  return vscode.Uri.from({ scheme: DUMP_SCHEME, path, query: JSON.stringify(ref) });
}

export async function openDump(
  log: string,
  label: DumpLabel,
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  await vscode.window.showTextDocument(dumpUri(log, label), options);
}

/** Opens what a pass changed. A shader's first dump has nothing before it, so it opens alone. */
export async function openPass(log: string, label: DumpLabel, first: boolean, line?: number): Promise<void> {
  const options = line === undefined ? { preserveFocus: true } : { selection: lineStart(line) };
  if (first) return openDump(log, label, options);
  const after = dumpUri(log, label);
  const title = `${passName(label)} (dump ${label.dump})`;
  await vscode.commands.executeCommand(
    "vscode.diff",
    after.with({ scheme: BEFORE_SCHEME }),
    after,
    title,
    options,
  );
}

export function registerDumpDocuments(
  server: Server,
  onDidReload: vscode.Event<string>,
): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provide = (scheme: string, text: (ref: DumpRef) => Promise<string>) =>
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => text(JSON.parse(uri.query)),
    });
  return [
    changed,
    provide(DUMP_SCHEME, async (ref) => (await server.request("nirls/dumpText", ref)).text),
    provide(BEFORE_SCHEME, async (ref) => (await server.request("nirls/passDiff", ref)).before),
    onDidReload((log) => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (dumpOf(uri)?.log === log) changed.fire(uri);
      }
    }),
  ];
}
