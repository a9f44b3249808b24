// The commands behind the walkthrough's buttons.
import * as vscode from "vscode";
import { command } from "./commands";

export function registerTour({ extension, extensionUri }: vscode.ExtensionContext): vscode.Disposable[] {
  const { executeCommand } = vscode.commands;
  const example = (name: string) => vscode.Uri.joinPath(extensionUri, "dist", "examples", name);
  return [
    command("findGuiltyExample", () => executeCommand("nirls.findGuiltyPass", example("broken-tint.log"))),
    command("tour", async () => {
      // VS Code reads the walkthroughs only once its first one has opened, and meanwhile shows its own.
      const open = () => executeCommand("workbench.action.openWalkthrough", `${extension.id}#tour`);
      await open();
      await open();
    }),
    command("openExample", async (name: string) => {
      const uri = example(name);
      await executeCommand("vscode.open", uri);
      if (name.endsWith(".log")) await executeCommand("nirls.openLog", uri);
    }),
  ];
}
