// The status bar entry that shows the target and picks another.
import * as vscode from "vscode";
import { editorCommand } from "./commands";
import { debounce } from "./debounce";
import { activeNirEditor, cursorOf } from "./language";
import type { Server } from "./server";

const ORIGINS = {
  comment: "a // nirls: target= comment",
  setting: "the setting nirls.target",
  "nirls.toml": "nirls.toml",
};

export function registerTargetPicker(server: Server): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("nirls.target", vscode.StatusBarAlignment.Right, 100);
  item.name = "NIR Target";
  item.command = "nirls.pickTarget";

  const update = debounce(async () => {
    const editor = activeNirEditor();
    const found = editor && (await server.request("nirls/targets", cursorOf(editor)).catch(() => undefined));
    if (editor !== activeNirEditor()) return;
    if (!found) return item.hide();
    item.text = `$(chip) ${found.current ?? "No target"}`;
    item.tooltip = found.origin
      ? `NIR target, from ${ORIGINS[found.origin]}`
      : "Pick the back end whose rules apply";
    item.show();
  });

  server.overrides.set("nirls.chooseTarget", async () => vscode.commands.executeCommand("nirls.pickTarget"));
  update();
  return [
    item,
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeTextEditorSelection(update),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidChangeConfiguration(update),
    server.onDidDiagnose(update),
    editorCommand("pickTarget", (editor) => pickTarget(server, editor)),
  ];
}

async function pickTarget(server: Server, editor: vscode.TextEditor): Promise<void> {
  const { targets, current, origin, guess } = await server.request("nirls/targets", cursorOf(editor));
  // One line each, so that all fit without scrolling.
  const items = targets.map(({ name, description }) => ({
    label: name,
    description: `${name === current ? "(current) " : name === guess ? "(suggested) " : ""}${description}`,
    value: name,
  }));
  const unset = { label: "Unset", description: "Go by nirls.toml, if there is one.", value: undefined };
  const picked = await vscode.window.showQuickPick([...items, unset], {
    placeHolder: "The back end whose rules apply",
  });
  if (!picked) return;

  const { Workspace, Global } = vscode.ConfigurationTarget;
  const scope = vscode.workspace.workspaceFolders ? Workspace : Global;
  await vscode.workspace.getConfiguration("nirls").update("target", picked.value, scope);
  if (origin === "comment" && picked.value !== current) {
    void vscode.window.showInformationMessage(
      `This dump stays on ${current}: ${ORIGINS.comment} wins over the setting.`,
    );
  }
}
