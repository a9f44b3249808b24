// The view that charts the selected shader's size and pressure. webview/chart.ts draws it.
import * as vscode from "vscode";
import { reportFailure } from "../messages";
import { loadPage } from "../webview";
import type { Chart, FromChart } from "./chart-messages";
import { passName } from "./documents";
import type { Navigation } from "./navigation";
import type { Row } from "./tree";
import type { PassesView } from "./view";

export function registerChart(
  passes: PassesView,
  navigation: Navigation,
  assets: vscode.Uri,
): vscode.Disposable[] {
  let view: vscode.WebviewView | undefined;
  let selected: Row | undefined;

  /** The selected row's shader, as the log has it now. */
  function current(): Row | undefined {
    const { log } = passes.tree;
    const shader =
      log?.uri === selected?.log.uri && log?.shaders.find(({ key }) => key === selected?.shader.key);
    return log && shader && shader.dumps.length > 1 ? { log, shader } : undefined;
  }

  async function draw(): Promise<void> {
    const row = current();
    await vscode.commands.executeCommand("setContext", "nirls.hasChart", Boolean(row));
    if (!row || !view?.visible) return;
    const { log, shader } = row;
    const steps = await log.stepsOf(shader);
    const series = [{ name: "instructions", values: steps.map(({ instructions }) => instructions) }];
    if (steps.every(({ dump }) => log.peaks.has(dump))) {
      series.push({ name: "live registers", values: steps.map(({ dump }) => log.peaks.get(dump) ?? 0) });
    } else {
      log.countRegisters(shader).then(redraw, () => {});
    }
    const chart: Chart = {
      passes: steps.map(passName),
      series,
      selected: steps.findIndex(({ key }) => key === selected?.step?.key),
    };
    if (current()?.shader !== shader) return;
    view.description = `#${shader.id}`;
    await view.webview.postMessage(chart);
  }

  const redraw = () => void draw().catch(() => {}); // the passes view says what is wrong with a log

  function receive(message: FromChart): void {
    const row = current();
    const dump = message.kind === "open" && row?.shader.dumps[message.at]?.key;
    if (row && dump) navigation.goTo({ log: row.log.uri, dump }).catch(reportFailure);
    else redraw();
  }

  return [
    vscode.window.registerWebviewViewProvider("nirls.chart", {
      resolveWebviewView(resolved) {
        view = resolved;
        view.onDidDispose(() => {
          view = undefined;
        });
        view.webview.onDidReceiveMessage(receive);
        view.onDidChangeVisibility(redraw);
        loadPage(view.webview, assets, "chart");
      },
    }),
    passes.tree.onDidChangeTreeData(redraw),
    passes.tree.onDidListPasses((row) => {
      if (current()) return;
      selected = row; // until the user selects another
      redraw();
    }),
    passes.onDidChangeSelection(({ selection }) => {
      selected = selection[0] ?? selected;
      redraw();
    }),
  ];
}
