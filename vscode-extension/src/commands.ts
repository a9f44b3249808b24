import * as vscode from "vscode";
import { activeNirEditor } from "./language";
import { reportFailure } from "./messages";

/** Registers `nirls.NAME`. A failure is shown in the server's own words. */
export function command<Args extends unknown[]>(
  name: string,
  run: (...args: Args) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(`nirls.${name}`, async (...args: Args) => {
    try {
      await run(...args);
    } catch (error) {
      reportFailure(error);
    }
  });
}

/** Registers a command that works on the NIR under the cursor. */
export function editorCommand(name: string, run: (editor: vscode.TextEditor) => unknown): vscode.Disposable {
  return command(name, () => {
    const editor = activeNirEditor();
    if (!editor) {
      throw new Error("Put the cursor in a NIR dump first. In a diff of a pass, use the right side.");
    }
    return run(editor);
  });
}
