// Most dumps live in logs, text files and Markdown, which VS Code gives to other languages.
import * as vscode from "vscode";
import { command } from "./commands";
import { LANGUAGE, openDocumentAt } from "./language";

const HEADER = /\bshader: MESA_SHADER_[A-Z_]+[ \t]*\r?$/;
const INSTRUCTION =
  /^[ \t]*(?:con |div )?(?:\d+(?:x\d+)? +%\d+|vec\d+ +\d+ +(?:con |div )?ssa_\d+) = .*\r?\n/;
/** A dump, or a piece of one as people paste it. */
const DUMP = new RegExp(`${HEADER.source}|(?:${INSTRUCTION.source}){2}`, "m");
const UNCLAIMED = ["log", "plaintext"];
const TREATED_AS_NIR = "treatedAsNir";

export function registerDetection(memory: vscode.Memento): vscode.Disposable[] {
  // Whoever switches one of these to another language is not overruled.
  const haveBeenNir = new Set<string>();
  const remembered = new Set(memory.get<string[]>(TREATED_AS_NIR));
  const remember = () => memory.update(TREATED_AS_NIR, [...remembered]);

  function detect(document: vscode.TextDocument, newText: () => string): void {
    const uri = document.uri.toString();
    if (!["file", "untitled"].includes(document.uri.scheme)) return;
    if (document.languageId === LANGUAGE) {
      haveBeenNir.add(uri);
    } else if (haveBeenNir.has(uri)) {
      if (remembered.delete(uri)) void remember();
    } else if (remembered.has(uri) || (isUnclaimed(document) && DUMP.test(newText()))) {
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  }

  async function treatAsNir(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (!document) {
      throw new Error('VS Code keeps files over 50 MB from extensions. Use "NIR: Open Log…" for those.');
    }
    // The next untitled file will have the same name.
    if (!document.isUntitled) remembered.add(document.uri.toString());
    await Promise.all([remember(), vscode.languages.setTextDocumentLanguage(document, LANGUAGE)]);
  }

  const opened = (document: vscode.TextDocument) => detect(document, () => document.getText());
  vscode.workspace.textDocuments.forEach(opened);
  return [
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) =>
      detect(document, () => contentChanges.map(({ text }) => `${text}\n`).join("")),
    ),
    // A change of language closes the document too, but reopens it at once.
    vscode.workspace.onDidCloseTextDocument(({ uri }) =>
      setTimeout(() => openDocumentAt(uri.toString()) || haveBeenNir.delete(uri.toString())),
    ),
    vscode.languages.registerCodeLensProvider("markdown", { provideCodeLenses: pointAtFirstDump }),
    command("enable", treatAsNir),
  ];
}

function isDetecting(): boolean {
  return vscode.workspace.getConfiguration("nirls").get("detectByContent", true);
}

/** An untitled file's language is only VS Code's guess. */
function isUnclaimed({ languageId, isUntitled }: vscode.TextDocument): boolean {
  return isDetecting() && (UNCLAIMED.includes(languageId) || (isUntitled && languageId !== "markdown"));
}

/** Markdown has support of its own, which the user may want to keep. */
function pointAtFirstDump(document: vscode.TextDocument): vscode.CodeLens[] {
  const offset = isDetecting() ? document.getText().search(DUMP) : -1;
  if (offset < 0) return [];
  const command = { title: "Check and explore this NIR: treat the file as NIR", command: "nirls.enable" };
  return [new vscode.CodeLens(document.lineAt(document.positionAt(offset)).range, command)];
}
