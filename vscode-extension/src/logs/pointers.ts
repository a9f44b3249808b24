// What leads from a file to the passes view.
import { createReadStream } from "node:fs";
import * as vscode from "vscode";
import { allTabs, fileName, LANGUAGE } from "../language";
import { count, notify } from "../messages";
import type { Server } from "../server";

/** VS Code keeps larger files from extensions. */
const LARGEST_DOCUMENT = 50 * 2 ** 20;
const HEADER = "shader: MESA_SHADER_";

export function registerPointers(server: Server): vscode.Disposable[] {
  async function provideCodeLenses({ uri }: vscode.TextDocument, cancellation: vscode.CancellationToken) {
    if (!vscode.workspace.getConfiguration("nirls").get("codeLens")) return [];
    const shaders = await server
      .request("nirls/logShaders", { log: uri.toString() }, { cancellation })
      .catch(() => []);
    if (!shaders.some(({ dumps }) => dumps.length > 1)) return [];
    return [
      {
        title: `$(list-tree)\u00a0Show the passes of ${count(shaders.length, "shader")}`,
        command: "nirls.openLog",
      },
      { title: "$(bug)\u00a0Find the guilty pass", command: "nirls.findGuiltyPass" },
    ].map((command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { ...command, arguments: [uri] }));
  }

  for (const tab of allTabs()) void offerToOpen(tab);
  return [
    vscode.languages.registerCodeLensProvider(
      ["file", "untitled"].map((scheme) => ({ language: LANGUAGE, scheme })),
      { provideCodeLenses },
    ),
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.forEach(offerToOpen)),
  ];
}

async function offerToOpen({ input }: vscode.Tab): Promise<void> {
  if (!(input instanceof vscode.TabInputText) || input.uri.scheme !== "file") return;
  const { uri } = input;
  const obstacle = await obstacleTo(uri).catch(() => undefined);
  if (!obstacle) return;
  notify(`${fileName(uri)} ${obstacle}, but the NIR Passes view can open it.`, {
    "Open in NIR Passes": () => vscode.commands.executeCommand("nirls.openLog", uri),
  });
}

/** Why a file that holds NIR gets no support in an editor. */
async function obstacleTo(uri: vscode.Uri): Promise<string | undefined> {
  if (/\.(mda\.tar|nir\.gz|nir\.xz)$/.test(uri.path)) return "is an archive";
  if (!/\.(log|txt|nir)$/.test(uri.path)) return;
  if ((await vscode.workspace.fs.stat(uri)).size <= LARGEST_DOCUMENT) return;
  for await (const chunk of createReadStream(uri.fsPath, { highWaterMark: 2 ** 22 })) {
    if (chunk.includes(HEADER)) return "is too large for NIR support in the editor";
  }
}
