// The rows of the "NIR Passes" view: shaders, and under each its passes.
import * as vscode from "vscode";
import { count } from "../messages";
import type { DumpLabel, Shader, Step } from "../protocol";
import { logName, passName } from "./documents";
import type { Log } from "./log";

export interface Row {
  log: Log;
  shader: Shader;
  /** Absent from a shader's own row. */
  step?: Step;
}

export interface Filter {
  search: string;
  hideUnchanged: boolean;
}

export class PassTree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  log: Log | undefined;
  readonly filter: Filter = { search: "", hideUnchanged: false };

  refresh(): void {
    this.changed.fire(undefined);
  }

  shaders(): Row[] {
    const { log } = this;
    if (!log) return [];
    return log.shaders
      .filter((shader) => shader.dumps.some((label) => this.matches(shader, label)))
      .map((shader) => ({ log, shader }));
  }

  async passes({ log, shader }: Row): Promise<Required<Row>[]> {
    const steps = await log.stepsOf(shader);
    return steps
      .filter((step) => this.matches(shader, step) && (step.changed || !this.filter.hideUnchanged))
      .map((step) => ({ log, shader, step }));
  }

  getChildren(row?: Row): vscode.ProviderResult<Row[]> {
    return row ? this.passes(row) : this.shaders();
  }

  getParent({ log, shader, step }: Row): Row | undefined {
    return step && { log, shader };
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row.step ? passItem(row, row.step) : shaderItem(row);
  }

  /** Each word of the search has to be in the shader's title or in the pass's name. */
  private matches(shader: Shader, label: DumpLabel): boolean {
    const text = `${shaderTitle(shader)} ${label.pass ?? ""}`.toLowerCase();
    return this.filter.search
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word));
  }
}

function shaderTitle({ stage, name }: Shader): string {
  return name ? `${stage} ${name}` : stage;
}

function shaderItem({ log, shader }: Row): vscode.TreeItem {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return {
    id: `${log.uri} shader ${shader.id}`,
    label: shaderTitle(shader),
    description: `#${shader.id} · ${count(shader.dumps.length, "dump")}`,
    tooltip: `Shader ${shader.id} of ${logName(log.uri)}`,
    iconPath: new vscode.ThemeIcon("symbol-method"),
    collapsibleState: log.shaders.length === 1 ? Expanded : Collapsed,
  };
}

function passItem(row: Row, step: Step): vscode.TreeItem {
  const delta = step.delta ? ` (${step.delta > 0 ? "+" : "−"}${Math.abs(step.delta)})` : "";
  const remark = step.errors ? count(step.errors, "error") : step.changed ? "" : "unchanged";
  const withRemark = (text: string) => (remark ? `${text} · ${remark}` : text);
  return {
    id: `${row.log.uri} dump ${step.dump}`,
    label: passName(step),
    description: withRemark(`${step.instructions}${delta}`),
    tooltip: withRemark(`Dump ${step.dump}: ${count(step.instructions, "instruction")}${delta}`),
    iconPath: passIcon(step),
    contextValue: "pass",
    command: { command: "nirls.openPass", title: "Show What This Pass Changed", arguments: [row] },
  };
}

function passIcon({ errors, changed }: Step): vscode.ThemeIcon {
  if (errors) return new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
  if (changed) return new vscode.ThemeIcon("circle-filled", new vscode.ThemeColor("charts.blue"));
  return new vscode.ThemeIcon("circle-outline", new vscode.ThemeColor("disabledForeground"));
}
