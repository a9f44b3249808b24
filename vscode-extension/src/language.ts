import { posix } from "node:path";
import * as vscode from "vscode";
import type { Location, Range } from "vscode-languageclient";
import type { Cursor } from "./protocol";

export const LANGUAGE = "mesa-nir";
/** The scheme of one dump of a log, opened as a read-only document. */
export const DUMP_SCHEME = "nir-dump";

/** The documents that the server sees. The left side of a diff is not one: its problems would show twice. */
export const SERVED = ["file", "untitled", DUMP_SCHEME].map((scheme) => ({ language: LANGUAGE, scheme }));

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SERVED, document) > 0;
}

export function activeNirEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && isServed(editor.document) ? editor : undefined;
}

export function cursorOf({ document, selection }: vscode.TextEditor): Cursor {
  const { line, character } = selection.active;
  return { textDocument: { uri: document.uri.toString() }, position: { line, character } };
}

export function fileName(uri: vscode.Uri | string): string {
  return posix.basename((typeof uri === "string" ? vscode.Uri.parse(uri) : uri).path);
}

export function openDocumentAt(uri: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
}

/** Of a text's tab, or of the right side of a diff. */
export function uriIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff) return tab.input.modified;
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

export function rangeOf({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function locationOf({ uri, range }: Location): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), rangeOf(range));
}

export function lineStart(line: number): vscode.Selection {
  return new vscode.Selection(line, 0, line, 0);
}
