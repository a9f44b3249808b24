// The "NIR Passes" view: which log it shows, and its filters.
import * as vscode from "vscode";
import { command, editorCommand } from "../commands";
import { debounce } from "../debounce";
import { allTabs, fileName, isServed } from "../language";
import { count, reasonOf } from "../messages";
import { dumpInActiveTab, dumpOf, logOf } from "./documents";
import type { Log, Logs } from "./log";
import { type Filter, PassTree } from "./tree";

const MEMORY_KEY = "passesView";

interface Choice {
  shown?: string;
  /** The log in the active editor when `shown` was chosen. Only a move to another one changes the view. */
  active?: string;
}

export class PassesView {
  readonly tree = new PassTree();
  private readonly view = vscode.window.createTreeView("nirls.passes", { treeDataProvider: this.tree });
  readonly onDidChangeSelection = this.view.onDidChangeSelection;
  private choice: Choice;
  private summarising = new vscode.CancellationTokenSource();

  constructor(
    private readonly logs: Logs,
    private readonly memory: vscode.Memento,
  ) {
    this.choice = memory.get(MEMORY_KEY, {});
  }

  register(): vscode.Disposable[] {
    const follow = debounce(() => this.follow());
    follow();
    return [
      this.view,
      this.view.onDidChangeVisibility(follow),
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.workspace.onDidOpenTextDocument(follow),
      vscode.window.tabGroups.onDidChangeTabs(follow),
      this.logs.onDidChange(follow),
      command("openLog", (uri?: unknown) => this.open(uri instanceof vscode.Uri ? uri : undefined)),
      editorCommand("showPasses", ({ document }) => this.open(document.uri)),
      command("reloadLog", () => this.choice.shown && this.logs.reload(this.choice.shown)),
      command("searchPasses", () => this.search()),
      command("clearSearch", () => this.setFilter({ search: "" })),
      command("hideUnchanged", () => this.setFilter({ hideUnchanged: true })),
      command("showUnchanged", () => this.setFilter({ hideUnchanged: false })),
    ];
  }

  /** The log that a command means: the one listed here, or else the active editor's. */
  logInSight(): vscode.Uri | undefined {
    const listed = this.view.visible && this.tree.log?.uri;
    const active = vscode.window.activeTextEditor?.document;
    const uri = listed || (active && nirLogOf(active));
    return uri ? vscode.Uri.parse(uri) : undefined;
  }

  async open(given: vscode.Uri | undefined): Promise<Log | undefined> {
    const uri = given ?? (await vscode.window.showOpenDialog({ title: "Open Log" }))?.[0];
    if (!uri) return;
    await this.logs.read(logOf(uri)); // if this fails or is cancelled, the view stays as it is
    const log = await this.show(logOf(uri));
    await vscode.commands.executeCommand("nirls.passes.focus");
    return log;
  }

  async show(uri: string): Promise<Log> {
    const document = vscode.window.activeTextEditor?.document;
    // While a tab is loading, or a graph has the focus, there is no active editor.
    const active = document ? nirLogOf(document) : allTabs().length ? this.choice.active : undefined;
    this.choice = { shown: uri, active };
    void this.memory.update(MEMORY_KEY, uri.startsWith("file:") ? this.choice : {});
    void vscode.commands.executeCommand("setContext", "nirls.hasLog", true);
    this.view.title = fileName(uri);
    if (uri !== this.tree.log?.uri) this.list(undefined, "Reading…");
    try {
      const log = await this.logs.read(uri);
      if (uri === this.choice.shown && log !== this.tree.log) this.list(log);
      return log;
    } catch (error) {
      if (uri === this.choice.shown) this.list(undefined, reasonOf(error));
      throw error;
    }
  }

  private follow(): void {
    if (!this.view.visible) return;
    const document = vscode.window.activeTextEditor?.document;
    const active = document && nirLogOf(document);
    const uri = active && active !== this.choice.active ? active : this.choice.shown;
    if (uri)
      this.show(uri)
        .then(() => this.selectOpenPass())
        .catch(() => {}); // the view itself says why
  }

  /** If the view's filters show it. The focus stays where it is. */
  private async selectOpenPass(): Promise<void> {
    const [ref, log] = [dumpInActiveTab(), this.tree.log];
    if (!ref || ref.log !== log?.uri) return;
    const rows = await this.tree.passes({ log, shader: log.find(ref.dump).shader });
    const row = rows.find(({ step }) => step.key === ref.dump);
    if (row && this.view.visible) await this.view.reveal(row);
  }

  private list(log: Log | undefined, message?: string): void {
    this.summarising.cancel();
    this.summarising = new vscode.CancellationTokenSource();
    this.tree.log = log;
    this.setFilter(log ? {} : { search: "" });
    if (message) this.view.message = message;
    log?.summarise(this.summarising.token).then(
      () => this.setFilter({}),
      () => {},
    );
  }

  setFilter(change: Partial<Filter>): void {
    const { search, hideUnchanged } = Object.assign(this.tree.filter, change);
    const found = this.tree.shaders().length;
    if (search) {
      this.view.message = `“${search}” is in ${count(found, "shader")}.`;
    } else {
      this.view.message = found ? "" : "This file holds no NIR dump.";
    }
    void vscode.commands.executeCommand("setContext", "nirls.isSearching", Boolean(search));
    void vscode.commands.executeCommand("setContext", "nirls.hidesUnchanged", hideUnchanged);
    this.tree.refresh();
  }

  private search(): void {
    const box = vscode.window.createInputBox();
    box.placeholder = "Parts of a stage, a name, a source hash, a size or a pass, or a shader's #number";
    box.value = this.tree.filter.search;
    box.onDidChangeValue((text) => this.setFilter({ search: text.trim() }));
    box.onDidAccept(() => box.hide());
    box.onDidHide(() => box.dispose());
    box.show();
  }
}

function nirLogOf(document: vscode.TextDocument): string | undefined {
  return isServed(document) || dumpOf(document.uri) ? logOf(document.uri) : undefined;
}
