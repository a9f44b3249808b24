import * as vscode from "vscode";
import { registerDetection } from "./detection";
import { registerGraph } from "./graph/panel";
import { registerLogs } from "./logs";
import { overridePressureCommands } from "./pressure";
import { registerPreview } from "./preview";
import { registerRuleFiles } from "./rule-files";
import { registerRun } from "./run";
import { Server } from "./server";
import { registerSlices } from "./slices";
import { registerTargetPicker } from "./target";
import { registerTour } from "./tour";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const dist = vscode.Uri.joinPath(context.extensionUri, "dist");
  server = new Server(vscode.Uri.joinPath(dist, "server").fsPath);
  overridePressureCommands(server);
  context.subscriptions.push(
    ...server.register(),
    ...registerDetection(context.workspaceState),
    ...registerTargetPicker(server),
    ...registerPreview(server),
    ...registerGraph(server, dist),
    ...registerRun(server),
    ...registerSlices(server),
    ...registerRuleFiles(server),
    ...registerLogs(server, context.workspaceState, dist),
    ...registerTour(context),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
