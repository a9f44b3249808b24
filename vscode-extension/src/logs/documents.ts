// A log's dumps as read-only documents. A URI names its dump by key, so its title stays true.
import * as vscode from "vscode";
import { DUMP_SCHEME, fileName, uriIn } from "../language";
import type { DumpLabel, DumpRef } from "../protocol";
import { ReadonlyFiles, readonlyUri } from "../readonly";
import type { Server } from "../server";
import type { Logs } from "./log";

/** The scheme of a diff's left side, which is renumbered to match the right. */
const BEFORE_SCHEME = "nir-before";

/** The left side is the shader's previous dump, or else `other`, from another build. */
type Query = DumpRef & { other?: DumpRef };

export function passName({ pass }: DumpLabel): string {
  return pass ?? "(no pass named)";
}

export function dumpOf(uri: vscode.Uri | undefined): DumpRef | undefined {
  if (!uri || ![DUMP_SCHEME, BEFORE_SCHEME].includes(uri.scheme)) return;
  const { log, dump }: Query = JSON.parse(uri.query);
  return { log, dump };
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

/** Two builds side by side. */
export async function openPair(a: DumpRef, b: DumpRef, title: string): Promise<void> {
  const left = readonlyUri(BEFORE_SCHEME, titleOf(a), { ...b, other: a });
  await vscode.commands.executeCommand("vscode.diff", left, dumpUri(b), title, { preserveFocus: true });
}

export function registerDumpDocuments(server: Server, logs: Logs): vscode.Disposable[] {
  const provide = (scheme: string, textOf: (query: Query) => Promise<string>) => {
    const logsOf = ({ log, other }: Query) => (other ? [log, other.log] : [log]);
    const files = new ReadonlyFiles<Query>(scheme, (query) => {
      for (const log of logsOf(query)) logs.watch(log);
      return textOf(query);
    });
    return [
      files.register(),
      logs.onDidChange((log) => files.refresh((query) => logsOf(query).includes(log))),
      server.onDidStart(() => files.refresh(() => true)),
    ];
  };
  const sidesOf = ({ other, ...ref }: Query) =>
    other
      ? server.request("nirls/compareDumps", { a: other, b: ref })
      : server.request("nirls/passDiff", ref);
  return [
    ...provide(DUMP_SCHEME, async (ref) => (await server.request("nirls/dumpText", ref)).text),
    ...provide(BEFORE_SCHEME, async (query) => (await sidesOf(query)).before),
  ];
}
