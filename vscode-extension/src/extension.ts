import * as vscode from "vscode";
import { registerDetection } from "./detection";
import { registerGraph } from "./graph/panel";
import { registerLogs } from "./logs";
import { registerPreview } from "./preview";
import { registerRun } from "./run";
import { Server } from "./server";
import { registerTargetPicker } from "./target";
import { registerTour } from "./tour";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const dist = vscode.Uri.joinPath(context.extensionUri, "dist");
  server = new Server(vscode.Uri.joinPath(dist, "server").fsPath);
  context.subscriptions.push(
    ...server.register(),
    ...registerDetection(context.workspaceState),
    ...registerTargetPicker(server),
    ...registerPreview(server),
    ...registerGraph(server, dist),
    ...registerRun(server),
    ...registerLogs(server, context.workspaceState),
    ...registerTour(context),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
