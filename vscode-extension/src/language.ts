import * as vscode from "vscode";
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

export function lineStart(line: number): vscode.Selection {
  return new vscode.Selection(line, 0, line, 0);
}
