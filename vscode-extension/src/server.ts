import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { LanguageClient, WorkDoneProgress } from "vscode-languageclient/node";
import { command } from "./commands";
import { isServed, SERVED } from "./language";
import { findLaunch } from "./launch";
import { plain } from "./messages";
import type { Requests } from "./protocol";

type Method = keyof Requests;
type Params<M extends Method> = Requests[M][0];
type Result<M extends Method> = Requests[M][1];

/** The language server's process. It starts when something first needs it. */
export class Server {
  private readonly log = vscode.window.createOutputChannel("Mesa NIR", { log: true });
  private readonly diagnosed = new vscode.EventEmitter<vscode.Uri>();
  private client: Promise<LanguageClient> | undefined;

  /** Fires once the server has taken in a change to a document, to the settings or to nirls.toml. */
  readonly onDidDiagnose = this.diagnosed.event;
  /** The server's commands that VS Code can show in a better way. */
  readonly overrides = new Map<string, (argument: never) => Promise<void>>();

  constructor(private readonly bundle: string) {}

  register(): vscode.Disposable[] {
    const startFor = (document: vscode.TextDocument) => isServed(document) && this.started();
    vscode.workspace.textDocuments.forEach(startFor);
    return [
      this.log,
      this.diagnosed,
      vscode.workspace.onDidOpenTextDocument(startFor),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (this.client && change.affectsConfiguration("nirls.server")) void this.restart();
      }),
      command("restart", () => void this.restart()),
      command("showLog", () => this.log.show()),
    ];
  }

  async request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return (await this.started()).sendRequest(method, params);
  }

  /** A request that may take long: it shows its progress and a button that cancels it. */
  async longRequest<M extends Method>(title: string, method: M, params: Params<M>): Promise<Result<M>> {
    const client = await this.started();
    const options = {
      title: plain(title),
      location: vscode.ProgressLocation.Notification,
      cancellable: true,
    };
    return vscode.window.withProgress(options, async (progress, cancellation) => {
      const workDoneToken = randomUUID();
      let shown = 0;
      const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (update) => {
        if (update.kind !== "report" || update.percentage === undefined) return;
        progress.report({ increment: update.percentage - shown });
        shown = update.percentage;
      });
      try {
        return await client.sendRequest<Result<M>>(method, { ...params, workDoneToken }, cancellation);
      } catch (error) {
        throw cancellation.isCancellationRequested ? new vscode.CancellationError() : error;
      } finally {
        listener.dispose();
      }
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A client that never started, or whose server hangs, has nothing more to give back.
    await client?.then((running) => running.dispose()).catch(() => {});
  }

  /** Requests that come meanwhile wait for the new server, so that two never run at once. */
  private restart(): Promise<LanguageClient> {
    this.client = this.stop().then(() => this.start());
    this.client.catch((error: Error) => this.explainFailure(error));
    return this.client;
  }

  private started(): Promise<LanguageClient> {
    return this.client ?? this.restart();
  }

  private async start(): Promise<LanguageClient> {
    const settings = () => vscode.workspace.getConfiguration("nirls");
    const launch = await findLaunch(this.bundle, settings().get("server", {}));
    this.log.info(`Starting ${launch.command} ${launch.args.join(" ")}`);
    const client = new LanguageClient("nirls", "Mesa NIR", launch, {
      documentSelector: SERVED,
      outputChannel: this.log,
      initializationOptions: settings,
      synchronize: { configurationSection: "nirls" },
      middleware: {
        executeCommand: (name, args, next) =>
          this.overrides.get(name)?.(args[0] as never) ?? next(name, args),
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics);
          this.diagnosed.fire(uri);
        },
      },
    });
    await client.start();
    return client;
  }

  private async explainFailure(error: Error): Promise<void> {
    const choice = await vscode.window.showErrorMessage(
      plain(error.message ?? `${error}`),
      "Try Again",
      "Open Settings",
    );
    if (choice === "Try Again") void this.restart();
    if (choice === "Open Settings")
      await vscode.commands.executeCommand("workbench.action.openSettings", "nirls.server");
  }
}
