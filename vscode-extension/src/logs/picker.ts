// Lets the user choose one shader: a file, or a dump of a log.
import * as vscode from "vscode";
import { fileName, isServed } from "../language";
import type { Reference } from "../protocol";
import type { Server } from "../server";
import { dumpOf, dumpUri, logOf, passName } from "./documents";

export interface Picked {
  /** As the server takes it. */
  reference: Reference;
  /** As an editor opens it. */
  uri: vscode.Uri;
}

export async function pickShader(
  server: Server,
  title: string,
  from: vscode.Uri,
): Promise<Picked | undefined> {
  const log = await pickLog(title);
  if (!log) return;
  const shaders = await server.longRequest(`Reading ${fileName(log)}`, "nirls/logShaders", { log });
  if (shaders.flatMap(({ dumps }) => dumps).length <= 1)
    return { reference: { against: log }, uri: vscode.Uri.parse(log) };

  // The likeliest choice is another dump of the same shader.
  const own = shaders.filter(({ dumps }) => dumps.some(({ key }) => key === dumpOf(from)?.dump));
  const items = [...new Set([...own, ...shaders])].flatMap((shader) =>
    shader.dumps.map((label) => ({
      label: passName(label),
      description: `dump ${label.dump} · #${shader.id} ${shader.key}`,
      dump: label.key,
    })),
  );
  const placeHolder = `A dump of ${fileName(log)}`;
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder, matchOnDescription: true });
  if (!picked) return;
  const { dump } = picked;
  return { reference: { against: log, againstDump: dump }, uri: dumpUri({ log, dump }) };
}

/** One that is open, or any file. */
export async function pickLog(title: string, { orFolder = false } = {}): Promise<string | undefined> {
  const open = new Set(vscode.workspace.textDocuments.filter(isServed).map(({ uri }) => logOf(uri)));
  const items: (vscode.QuickPickItem & { log?: string; isFolder?: boolean })[] = [
    ...[...open].map((log) => ({ label: fileName(log), description: "open", log })),
    { label: "Browse…", alwaysShow: true },
    ...(orFolder ? [{ label: "Browse for a Folder…", alwaysShow: true, isFolder: true }] : []),
  ];
  const picked = items.length > 1 ? await vscode.window.showQuickPick(items, { title }) : items[0];
  if (!picked || picked.log) return picked?.log;
  const kinds = { canSelectFiles: !picked.isFolder, canSelectFolders: picked.isFolder };
  return (await vscode.window.showOpenDialog({ title, ...kinds }))?.[0]?.toString();
}
