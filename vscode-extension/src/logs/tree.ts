// The rows of the "NIR Passes" view: shaders, and under each its passes.
import * as vscode from "vscode";
import { fileName } from "../language";
import { count, joined } from "../messages";
import type { DumpLabel, Judgement, Shader, Step } from "../protocol";
import { passName } from "./documents";
import { icon } from "./icons";
import type { Log } from "./log";

const ERROR = icon("error", "list.errorForeground");
const VERDICT_ICONS = {
  proved: icon("pass-filled", "charts.green"),
  tested: icon("pass", "charts.green"),
  wrong: icon("bug", "list.errorForeground"),
  unjudged: icon("question", "descriptionForeground"),
};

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
  private readonly listed = new vscode.EventEmitter<Row>();
  /** A shader's passes have come into sight, be it by a click or because VS Code remembered it as open. */
  readonly onDidListPasses = this.listed.event;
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

  async getChildren(row?: Row): Promise<Row[]> {
    if (!row) return this.shaders();
    const passes = await this.passes(row);
    this.listed.fire(row);
    if (passes.some(({ step }) => !row.log.peaks.has(step.dump))) {
      row.log.countRegisters(row.shader).then(
        () => this.refresh(),
        () => {},
      );
    }
    return passes;
  }

  getParent({ log, shader, step }: Row): Row | undefined {
    return step && { log, shader };
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row.step ? passItem(row, row.step) : shaderItem(row);
  }

  /** Each word of the search has to be in the shader's row or in the pass's name. `#3` is one shader. */
  private matches(shader: Shader, label: DumpLabel): boolean {
    const size = this.log?.summaries.get(shader.id)?.instructions;
    const text = [
      shaderTitle(shader),
      shader.hash,
      size,
      label.pass,
      this.log?.judgements.get(label.key)?.verdict,
    ]
      .join(" ")
      .toLowerCase();
    return this.filter.search
      .toLowerCase()
      .split(/\s+/)
      .every((word) => (/^#\d+$/.test(word) ? word === `#${shader.id}` : text.includes(word)));
  }
}

function shaderTitle({ stage, name }: Shader): string {
  return name ? `${stage} ${name}` : stage;
}

function shaderItem({ log, shader }: Row): vscode.TreeItem {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const { instructions, invalid } = log.summaries.get(shader.id) ?? {};
  const size = instructions === undefined ? undefined : count(instructions, "instruction");
  const wrong = shader.dumps.find(({ key }) => log.judgements.get(key)?.verdict === "wrong");
  const fault = wrong ? `wrong after ${passName(wrong)}` : invalid && `invalid after ${passName(invalid)}`;
  const dumps = count(shader.dumps.length, "dump");
  return {
    id: `${log.uri} ${shader.key}`,
    label: `#${shader.id} ${shaderTitle(shader)}`,
    description: joined(fault, shader.hash?.slice(0, 8), size, dumps),
    tooltip: joined(`Shader ${shader.id} of ${fileName(log.uri)}`, fault, shader.hash, size, dumps),
    iconPath: wrong ? VERDICT_ICONS.wrong : invalid ? ERROR : icon("symbol-method"),
    collapsibleState: log.shaders.length === 1 ? Expanded : Collapsed,
    contextValue: "shader",
  };
}

function passItem(row: Row, step: Step): vscode.TreeItem {
  const judgement = row.log.judgements.get(step.key);
  const peak = row.log.peaks.get(step.dump);
  const delta = step.delta ? ` (${step.delta > 0 ? "+" : "−"}${Math.abs(step.delta)})` : "";
  const remark = step.errors ? count(step.errors, "error") : step.changed ? "" : "unchanged";
  const facts = joined(
    `Dump ${step.dump}: ${count(step.instructions, "instruction")}${delta}`,
    remark,
    peak === undefined ? "" : `at most ${count(peak, "live register")}`,
  );
  return {
    id: `${row.log.uri} ${step.key}`,
    label: passName(step),
    description: joined(
      judgement?.verdict,
      `${step.instructions}${delta}`,
      remark,
      peak === undefined ? "" : `${peak} live`,
    ),
    tooltip: judgement ? `${facts}\n${judgement.verdict}: ${judgement.summary}` : facts,
    iconPath: passIcon(step, judgement),
    contextValue: "pass",
    command: { command: "nirls.openPass", title: "Show What This Pass Changed", arguments: [row] },
  };
}

function passIcon({ errors, changed }: Step, judgement: Judgement | undefined): vscode.ThemeIcon {
  if (errors) return ERROR;
  if (judgement)
    return judgement.suspect ? icon("warning", "list.warningForeground") : VERDICT_ICONS[judgement.verdict];
  return changed ? icon("circle-filled", "charts.blue") : icon("circle-outline", "disabledForeground");
}
