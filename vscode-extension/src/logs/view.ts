// The "NIR Passes" view: which log it shows, its filters, and moving through the passes.
import * as vscode from "vscode";
import { command, editorCommand } from "../commands";
import { debounce } from "../debounce";
import { activeNirEditor } from "../language";
import { count, plain, reportFailure } from "../messages";
import type { DumpRef } from "../protocol";
import type { Server } from "../server";
import {
  dumpInActiveTab,
  dumpOf,
  logName,
  openDump,
  openPass,
  passName,
  registerDumpDocuments,
} from "./documents";
import { Log } from "./log";
import { type Filter, PassTree, type Row } from "./tree";

type Direction = "next" | "previous";

export class PassesView {
  private readonly tree = new PassTree();
  private readonly view = vscode.window.createTreeView("nirls.passes", { treeDataProvider: this.tree });
  private readonly loaded = new vscode.EventEmitter<string>();
  private stepping = Promise.resolve();

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable[] {
    this.server.overrides.set("nirls.diffDump", (ref: DumpRef) => this.goTo(ref));
    const follow = debounce(() => this.followEditor(false).catch(() => {}));
    const followEdit = debounce(() => this.followEditor(true).catch(() => {}), 1000);
    follow();
    return [
      this.view,
      this.loaded,
      ...registerDumpDocuments(this.server, this.loaded.event),
      this.view.onDidChangeVisibility(follow),
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.workspace.onDidOpenTextDocument(follow),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.toString() === this.tree.log?.uri) followEdit();
      }),
      command("openLog", (uri?: unknown) => this.open(uri instanceof vscode.Uri ? uri : undefined)),
      command("reloadLog", () => this.tree.log && this.read(this.tree.log.uri)),
      command("searchPasses", () => this.search()),
      command("hideUnchanged", () => this.setFilter({ hideUnchanged: true })),
      command("showUnchanged", () => this.setFilter({ hideUnchanged: false })),
      command("openPass", (row: Required<Row>) => openPass(row.log.uri, row.step, row.step.delta === null)),
      command("openDump", (row: Required<Row>) => openDump(row.log.uri, row.step)),
      command("nextPass", () => this.queueStep("next")),
      command("previousPass", () => this.queueStep("previous")),
      editorCommand("introducedBy", (editor) => this.introducedBy(editor)),
    ];
  }

  private async open(given: vscode.Uri | undefined): Promise<void> {
    const uri = given ?? (await vscode.window.showOpenDialog({ title: "Open Log" }))?.[0];
    if (!uri) return;
    await this.read(uri.toString());
    await vscode.commands.executeCommand("nirls.passes.focus");
  }

  private async read(uri: string): Promise<Log> {
    const shaders = await this.server.longRequest(`Reading ${logName(uri)}`, "nirls/logShaders", {
      log: uri,
    });
    return this.show(new Log(this.server, uri, shaders));
  }

  private show(log: Log): Log {
    if (log.uri !== this.tree.log?.uri) this.tree.filter.search = "";
    this.tree.log = log;
    this.view.title = logName(log.uri);
    void vscode.commands.executeCommand("setContext", "nirls.hasLog", true);
    this.setFilter({});
    this.loaded.fire(log.uri);
    return log;
  }

  /** Shows the active document if it is a pass log. A lone shader leaves the view as it is. */
  private async followEditor(edited: boolean): Promise<void> {
    const active = activeNirEditor()?.document.uri;
    const current = this.tree.log?.uri;
    const log = edited ? current : active && (dumpOf(active)?.log ?? active.toString());
    if (!log || (!edited && (log === current || !this.view.visible))) return;
    const shaders = await this.server.request("nirls/logShaders", { log });
    const isPassLog = shaders.flatMap((shader) => shader.dumps).length > 1;
    if (current === this.tree.log?.uri && (edited || isPassLog))
      this.show(new Log(this.server, log, shaders));
  }

  private setFilter(change: Partial<Filter>): void {
    const { search, hideUnchanged } = Object.assign(this.tree.filter, change);
    const found = this.tree.shaders().length;
    if (search) {
      this.view.message = `“${search}” is in ${count(found, "shader")}.`;
    } else {
      this.view.message = found ? "" : "This file holds no NIR dump.";
    }
    void vscode.commands.executeCommand("setContext", "nirls.hidesUnchanged", hideUnchanged);
    this.tree.refresh();
  }

  private search(): void {
    const box = vscode.window.createInputBox();
    box.placeholder = "Parts of a stage, a shader's name or a pass's name";
    box.value = this.tree.filter.search;
    box.onDidChangeValue((text) => this.setFilter({ search: text.trim() }));
    box.onDidAccept(() => box.hide());
    box.onDidHide(() => box.dispose());
    box.show();
  }

  private async locate({ log: uri, dump }: DumpRef): Promise<Row> {
    const log = this.tree.log?.uri === uri ? this.tree.log : await this.read(uri);
    const shader = log.shaderOf(dump);
    if (!shader) throw new Error(`${logName(uri)} no longer has a dump ${dump}.`);
    return { log, shader };
  }

  /** Opens a pass, and selects its row if the filters show one. */
  private async goTo(ref: DumpRef, line?: number): Promise<void> {
    const parent = await this.locate(ref);
    const { dumps } = parent.shader;
    const label = dumps.find(({ dump }) => dump === ref.dump);
    if (label) await openPass(ref.log, label, label === dumps[0], line);
    if (!this.view.visible) return;
    const row = (await this.tree.passes(parent)).find(({ step }) => step.dump === ref.dump);
    if (row) await this.view.reveal(row);
  }

  /** A key may be pressed again while a diff is still opening. Each press counts, in its turn. */
  private queueStep(direction: Direction): void {
    this.stepping = this.stepping.then(() => this.step(direction)).catch(reportFailure);
  }

  private async step(direction: Direction): Promise<void> {
    const ref = dumpInActiveTab();
    if (!ref) return;
    const dumps = (await this.tree.passes(await this.locate(ref))).map(({ step }) => step.dump);
    const dump = direction === "next" ? dumps.find((n) => n > ref.dump) : dumps.findLast((n) => n < ref.dump);
    if (dump === undefined) {
      vscode.window.setStatusBarMessage(`This shader has no ${direction} pass.`, 3000);
    } else {
      await this.goTo({ log: ref.log, dump });
    }
  }

  private async introducedBy({ document, selection }: vscode.TextEditor): Promise<void> {
    const place = {
      ...(dumpOf(document.uri) ?? { log: document.uri.toString() }),
      line: selection.active.line,
    };
    const origin = await this.server.longRequest("Tracing the instruction", "nirls/introducedBy", place);
    await this.goTo({ log: place.log, dump: origin.dump }, origin.line);
    void vscode.window.showInformationMessage(
      origin.first
        ? "This instruction is already in the shader's first dump."
        : plain(`${passName(origin)} introduced this instruction, in dump ${origin.dump}.`),
    );
  }
}
