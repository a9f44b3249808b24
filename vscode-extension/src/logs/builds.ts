// "Compare Logs…": the shaders of two builds in pairs, with where each pair first differs.
import * as vscode from "vscode";
import { command } from "../commands";
import { fileName } from "../language";
import { joined, reasonOf } from "../messages";
import type { Builds, Comparison, Difference, Pair, Total, Variant } from "../protocol";
import type { Server } from "../server";
import { openPair } from "./documents";
import { icon } from "./icons";
import type { Logs } from "./log";
import { pickLog } from "./picker";

type Row = vscode.TreeItem & { children?: Row[] };

export class BuildsView {
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly view = vscode.window.createTreeView<Row>("nirls.builds", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getChildren: (row) => (row ? row.children : this.rows),
      getTreeItem: (row) => row,
    },
  });
  private builds: Builds | undefined;
  private rows: Row[] = [];
  private sources = new Set<string | undefined>();

  constructor(
    private readonly server: Server,
    private readonly logs: Logs,
  ) {}

  register(): vscode.Disposable[] {
    return [
      this.view,
      this.logs.onDidChange((log) => {
        if (!this.builds || !this.sources.has(log)) return;
        this.list([], "Comparing…");
        this.compare(this.builds).catch((error) => this.list([], reasonOf(error)));
      }),
      command("compareLogs", () => this.choose()),
      command("compareBehaviour", () => this.builds && this.compare({ ...this.builds, behaviour: true })),
      command("closeComparison", () => this.remember(undefined)),
      command("openPair", (pair: Pair, place: Difference) => this.open(pair, place)),
    ];
  }

  private async choose(): Promise<void> {
    const a = await pickLog("Compare Logs: the old or good build", { orFolder: true });
    const b = a && (await pickLog("Compare Logs: the new or bad build", { orFolder: true }));
    if (!a || !b) return;
    await this.compare({ a, b, behaviour: false });
    await vscode.commands.executeCommand("nirls.builds.focus");
  }

  private async compare(builds: Builds): Promise<void> {
    const comparison = await this.server.longRequest("Comparing the builds", "nirls/compareLogs", builds);
    this.sources = new Set(comparison.shaders.flatMap(({ a, b }) => [a?.path, b?.path]));
    for (const log of this.sources) if (log) this.logs.watch(log);
    this.view.title = `${fileName(builds.a)} ↔ ${fileName(builds.b)}`;
    this.list(rowsOf(comparison));
    await this.remember(builds);
  }

  private list(rows: Row[], message?: string): void {
    this.rows = rows;
    this.view.message = message;
    this.changed.fire(undefined);
  }

  private async remember(builds: Builds | undefined): Promise<void> {
    this.builds = builds;
    await vscode.commands.executeCommand("setContext", "nirls.isComparing", Boolean(builds));
  }

  private async open({ a, b }: Pair, place: Difference): Promise<void> {
    if (!a || !b) return;
    const refOf = async ({ path }: Variant, dump: number) => ({
      log: path,
      dump: (await this.logs.read(path)).keyOf(dump),
    });
    const [left, right] = [await refOf(a, place.a), await refOf(b, place.b)];
    await openPair(left, right, `${right.dump} · ${fileName(a.path)} ↔ ${fileName(b.path)}`);
  }
}

/** The shaders that differ come first. */
function rowsOf({ shaders, totals }: Comparison): Row[] {
  const rank = ({ a, b, difference, behaviour }: Pair) =>
    [behaviour?.since, difference, !a || !b, true].findIndex(Boolean);
  const children = Object.entries(totals).map(([figure, total]) => totalRow(figure, total));
  const { description } = children[0] ?? {};
  const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  return [
    { label: "Instructions in all", description, iconPath: icon("graph"), collapsibleState, children },
    ...shaders.toSorted((one, other) => rank(one) - rank(other)).map(pairRow),
  ];
}

function totalRow(label: string, { a, b, helped, hurt }: Total): Row {
  return {
    label,
    description: joined(change(a, b), helped ? `${helped} helped` : "", hurt ? `${hurt} HURT` : ""),
  };
}

function pairRow(pair: Pair): Row {
  const { a, b, stage, name, difference, damage, behaviour } = pair;
  const label = `#${(b ?? a)?.shader} ${stage?.replace("MESA_SHADER_", "").toLowerCase() ?? ""} ${name ?? ""}`;
  if (!a || !b) {
    return {
      label,
      description: `only in ${fileName((a ?? b)?.path ?? "")}`,
      iconPath: icon(a ? "remove" : "add"),
    };
  }
  if (!difference) {
    return {
      label,
      description: damage ?? "the same",
      iconPath: icon(damage ? "question" : "circle-outline", "disabledForeground"),
    };
  }
  const leadingTo = (place: Difference) => ({
    command: { command: "nirls.openPair", title: "Show Both Builds", arguments: [pair, place] },
  });
  const passAt = ({ pass, only_in }: Difference) =>
    joined(pass ?? "(no pass named)", only_in && `only in ${fileName((only_in === "A" ? a : b).path)}`);
  const figures = Object.entries(a.statistics ?? {})
    .filter(([figure, old]) => old !== b.statistics?.[figure])
    .map(([figure, old]) => `${figure} ${change(old, b.statistics?.[figure] ?? 0)}`);
  const final = { a: a.final, b: b.final, pass: null, only_in: null };
  const children: Row[] = [
    { label: "First difference", description: passAt(difference), ...leadingTo(difference) },
    { label: "Final dumps", description: damage ?? joined(...figures), ...leadingTo(final) },
  ];
  const since = behaviour?.since;
  if (behaviour) {
    const label = since ? "Computes something else" : behaviour.verdict.replaceAll("-", " ");
    const description = joined(since && passAt(since), behaviour.message);
    children.push({ label, description, tooltip: description, ...leadingTo(since ?? final) });
  }
  return {
    label,
    description: joined(
      since ? `wrong since ${passAt(since)}` : `differs since ${passAt(difference)}`,
      damage,
    ),
    iconPath: since ? icon("error", "list.errorForeground") : icon("circle-filled", "charts.blue"),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children,
    ...leadingTo(since ?? difference),
  };
}

function change(a: number, b: number): string {
  return (a === b ? [a] : [a, b]).map((each) => each.toLocaleString("en")).join(" → ");
}
