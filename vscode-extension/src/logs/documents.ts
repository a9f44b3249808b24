// A log's dumps as read-only documents. A URI names its dump by key, so its title stays true.
import * as vscode from "vscode";
import { DUMP_SCHEME, fileName, uriIn } from "../language";
import type { DumpLabel, DumpRef } from "../protocol";
import { ReadonlyFiles, readonlyUri } from "../readonly";
import type { Server } from "../server";
import type { Logs } from "./log";

/** The scheme of the previous dump, renumbered to match. */
const BEFORE_SCHEME = "nir-before";

export function passName({ pass }: DumpLabel): string {
  return pass ?? "(no pass named)";
}

export function dumpOf(uri: vscode.Uri | undefined): DumpRef | undefined {
  return uri && [DUMP_SCHEME, BEFORE_SCHEME].includes(uri.scheme) ? JSON.parse(uri.query) : undefined;
}

/** The log that a dump is from. Any other document is its own log. */
export function logOf(uri: vscode.Uri): string {
  return dumpOf(uri)?.log ?? uri.toString();
}

/** The tab is known before its editor is, and is the same whichever side of a diff has the focus. */
export function dumpInActiveTab(): DumpRef | undefined {
  return dumpOf(uriIn(vscode.window.tabGroups.activeTabGroup.activeTab));
}

function titleOf({ log, dump }: DumpRef): string {
  return `${dump} · ${fileName(log)}`;
}

export function dumpUri({ log, dump }: DumpRef): vscode.Uri {
  return readonlyUri(DUMP_SCHEME, titleOf({ log, dump }), { log, dump });
}

export function beforeUri(ref: DumpRef): vscode.Uri {
  return dumpUri(ref).with({ scheme: BEFORE_SCHEME });
}

export async function openDump(ref: DumpRef, options?: vscode.TextDocumentShowOptions): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", dumpUri(ref), options);
}

export async function openDiff(ref: DumpRef, options?: vscode.TextDocumentShowOptions): Promise<void> {
  await vscode.commands.executeCommand("vscode.diff", beforeUri(ref), dumpUri(ref), titleOf(ref), options);
}

export function registerDumpDocuments(server: Server, logs: Logs): vscode.Disposable[] {
  const provide = (scheme: string, textOf: (ref: DumpRef) => Promise<string>) => {
    const files = new ReadonlyFiles<DumpRef>(scheme, (ref) => {
      logs.watch(ref.log);
      return textOf(ref);
    });
    return [files.register(), logs.onDidChange((log) => files.refresh((ref) => ref.log === log))];
  };
  return [
    ...provide(DUMP_SCHEME, async (ref) => (await server.request("nirls/dumpText", ref)).text),
    ...provide(BEFORE_SCHEME, async (ref) => (await server.request("nirls/passDiff", ref)).before),
  ];
}
