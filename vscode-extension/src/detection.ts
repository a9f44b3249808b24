// Most dumps live in .log and .txt files, which VS Code gives to other languages.
import * as vscode from "vscode";
import { command } from "./commands";
import { LANGUAGE } from "./language";

const DUMP_START = /\bshader: MESA_SHADER_[A-Z_]+\s*$|^\s*impl \S+ \{\s*\n\s*(decl_|(con |div )?block )/m;
const LINES_TO_SEARCH = 2000;

export function registerDetection(): vscode.Disposable[] {
  // Each file is judged once, so that whoever switches its language back is not overruled.
  const judged = new Set<string>();

  function detect(document: vscode.TextDocument): void {
    const { uri, languageId } = document;
    if (uri.scheme !== "file" || judged.has(uri.toString())) return;
    judged.add(uri.toString());
    if (
      ["log", "plaintext"].includes(languageId) &&
      vscode.workspace.getConfiguration("nirls").get("detectByContent") &&
      DUMP_START.test(document.getText(new vscode.Range(0, 0, LINES_TO_SEARCH, 0)))
    ) {
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  }

  function forgetIfClosed({ uri }: vscode.TextDocument): void {
    // A change of language closes the document too, but reopens it at once.
    setTimeout(() => {
      const isOpen = vscode.workspace.textDocuments.some((open) => open.uri.toString() === uri.toString());
      if (!isOpen) judged.delete(uri.toString());
    });
  }

  vscode.workspace.textDocuments.forEach(detect);
  return [
    vscode.workspace.onDidOpenTextDocument(detect),
    vscode.workspace.onDidCloseTextDocument(forgetIfClosed),
    command("enable", () => {
      const document = vscode.window.activeTextEditor?.document;
      if (!document) {
        throw new Error('VS Code keeps files over 50 MB from extensions. Use "NIR: Open Log…" for those.');
      }
      return vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }),
  ];
}
