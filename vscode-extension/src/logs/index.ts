import type * as vscode from "vscode";
import type { Server } from "../server";
import { BuildsView } from "./builds";
import { registerChart } from "./chart";
import { registerCounterexamples } from "./counterexample";
import { registerDumpDocuments } from "./documents";
import { registerGuiltyPass } from "./guilty-pass";
import { Logs } from "./log";
import { Navigation } from "./navigation";
import { registerPointers } from "./pointers";
import { registerDumpProblems } from "./problems";
import { registerRules } from "./rules";
import { PassesView } from "./view";

export function registerLogs(
  server: Server,
  memory: vscode.Memento,
  assets: vscode.Uri,
): vscode.Disposable[] {
  const logs = new Logs(server);
  const view = new PassesView(logs, memory);
  const navigation = new Navigation(server, view);
  return [
    ...logs.register(),
    ...view.register(),
    ...navigation.register(),
    ...registerDumpDocuments(server, logs),
    ...registerDumpProblems(server),
    ...registerChart(view, navigation, assets),
    ...new BuildsView(server, logs).register(),
    ...registerGuiltyPass(server, view, navigation),
    ...registerCounterexamples(server, logs, view),
    ...registerRules(server, view),
    ...registerPointers(server),
  ];
}
