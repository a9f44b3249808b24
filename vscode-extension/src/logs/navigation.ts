// Moving through a shader's passes: by row, by key, by lens, and along an instruction's history.
import * as vscode from "vscode";
import { command, editorCommand } from "../commands";
import { lineStart } from "../language";
import { notify, reportFailure } from "../messages";
import type { DumpRef, Origin } from "../protocol";
import type { Server } from "../server";
import { dumpInActiveTab, dumpOf, logOf, openDiff, openDump, passName } from "./documents";
import type { Row } from "./tree";
import type { PassesView } from "./view";

type Direction = "next" | "previous";
type Options = vscode.TextDocumentShowOptions;

export class Navigation {
  private stepping = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly view: PassesView,
  ) {}

  register(): vscode.Disposable[] {
    this.server.overrides.set("nirls.diffDump", (ref: DumpRef) => this.goTo(ref));
    const refOf = ({ log, step }: Required<Row>) => ({ log: log.uri, dump: step.key });
    // VS Code's own `resourceScheme` is unset while one diff gives way to the next, and a key would be lost.
    const announce = () =>
      vscode.commands.executeCommand("setContext", "nirls.inDump", Boolean(dumpInActiveTab()));
    void announce();
    return [
      vscode.window.tabGroups.onDidChangeTabs(announce),
      vscode.window.tabGroups.onDidChangeTabGroups(announce),
      command("openPass", (row: Required<Row>) => this.goTo(refOf(row), { preserveFocus: true })),
      command("openDump", (row: Required<Row>) => openDump(refOf(row))),
      command("nextPass", (options?: Options) => this.queueStep("next", options?.preserveFocus)),
      command("previousPass", (options?: Options) => this.queueStep("previous", options?.preserveFocus)),
      editorCommand("introducedBy", (editor) => this.introducedBy(editor)),
      editorCommand("showHistory", async (editor) =>
        this.listHistory(logOf(editor.document.uri), await this.trace(editor)),
      ),
    ];
  }

  /** Opens what a pass changed, at its first mismatch if it is wrong. A shader's first dump opens alone. */
  async goTo(ref: DumpRef, options: Options = {}): Promise<void> {
    const log = await this.view.show(ref.log);
    const { shader, label } = log.find(ref.dump);
    const mismatch = log.judgements.get(label.key)?.line;
    const selection = options.selection ?? (mismatch ? lineStart(mismatch) : undefined);
    await (label === shader.dumps[0] ? openDump : openDiff)(ref, { ...options, selection });
  }

  /** A key may be pressed again while a diff is still opening. Each press counts, in its turn. */
  private queueStep(direction: Direction, preserveFocus = false): void {
    this.stepping = this.stepping.then(() => this.step(direction, preserveFocus)).catch(reportFailure);
  }

  private async step(direction: Direction, preserveFocus: boolean): Promise<void> {
    const ref = dumpInActiveTab();
    if (!ref) return;
    const log = await this.view.show(ref.log);
    const { shader, label } = log.find(ref.dump);
    const steps = (await this.view.tree.passes({ log, shader })).map(({ step }) => step);
    const step =
      direction === "next"
        ? steps.find(({ dump }) => dump > label.dump)
        : steps.findLast(({ dump }) => dump < label.dump);
    if (step) {
      await this.goTo({ log: ref.log, dump: step.key }, { preserveFocus });
    } else {
      vscode.window.setStatusBarMessage(`This shader has no ${direction} pass.`, 3000);
    }
  }

  private trace({ document, selection }: vscode.TextEditor): Promise<Origin> {
    const place = { log: logOf(document.uri), dump: dumpOf(document.uri)?.dump, line: selection.active.line };
    return this.server.longRequest("Tracing the instruction", "nirls/introducedBy", place);
  }

  private async introducedBy(editor: vscode.TextEditor): Promise<void> {
    const log = logOf(editor.document.uri);
    const origin = await this.trace(editor);
    await this.goTo({ log, dump: origin.key }, { selection: lineStart(origin.line) });
    notify(
      origin.first
        ? "This instruction is already in the shader's first dump."
        : `${passName(origin)} introduced this instruction, in dump ${origin.dump}.`,
      { "Show Its History": () => this.listHistory(log, origin) },
    );
  }

  private async listHistory(log: string, { history }: Origin): Promise<void> {
    const items = history.map((revision) => ({
      label: passName(revision),
      description: `${revision.change} · dump ${revision.dump}`,
      detail: revision.text,
      revision,
    }));
    const placeHolder = "The passes that changed this instruction, oldest first";
    const picked = (await vscode.window.showQuickPick(items, { placeHolder }))?.revision;
    if (picked) await this.goTo({ log, dump: picked.key }, { selection: lineStart(picked.line) });
  }
}
