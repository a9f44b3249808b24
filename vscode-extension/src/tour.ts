// The commands behind the walkthrough's buttons.
import * as vscode from "vscode";
import { command } from "./commands";

export function registerTour({ extension, extensionUri }: vscode.ExtensionContext): vscode.Disposable[] {
  const { executeCommand } = vscode.commands;
  return [
    command("tour", () => executeCommand("workbench.action.openWalkthrough", `${extension.id}#tour`)),
    command("openExample", async (name: string) => {
      const uri = vscode.Uri.joinPath(extensionUri, "dist", "examples", name);
      await executeCommand("vscode.open", uri);
      if (name.endsWith(".log")) await executeCommand("nirls.openLog", uri);
    }),
  ];
}
