// The server's commands for register pressure, as a setting that lasts and a peek.
import * as vscode from "vscode";
import { locationOf } from "./language";
import { notify } from "./messages";
import type { Peak } from "./protocol";
import type { Server } from "./server";

export function overridePressureCommands(server: Server): void {
  server.overrides.set("nirls.togglePressure", async () => {
    const hints = vscode.workspace.getConfiguration("nirls.inlayHints");
    const isInWorkspace = hints.inspect("pressure")?.workspaceValue !== undefined;
    await hints.update("pressure", !hints.get("pressure"), !isInWorkspace);
  });
  server.overrides.set("nirls.showPeak", async (_cursor, execute: () => Promise<Peak>) => {
    const { peak, live, summary } = await execute();
    const { uri, range } = locationOf(peak);
    notify(summary);
    await vscode.commands.executeCommand(
      "editor.action.peekLocations",
      uri,
      range.start,
      live.map(locationOf),
      "peek",
    );
  });
}
