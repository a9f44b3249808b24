import * as vscode from "vscode";
import { registerDetection } from "./detection";
import { registerGraph } from "./graph/panel";
import { PassesView } from "./logs/view";
import { registerPreview } from "./preview";
import { registerRun } from "./run";
import { Server } from "./server";
import { registerTargetPicker } from "./target";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const dist = vscode.Uri.joinPath(context.extensionUri, "dist");
  server = new Server(vscode.Uri.joinPath(dist, "server").fsPath);
  context.subscriptions.push(
    ...server.register(),
    ...registerDetection(),
    ...registerTargetPicker(server),
    ...registerPreview(server),
    ...registerGraph(server, dist),
    ...registerRun(server),
    ...new PassesView(server).register(),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
