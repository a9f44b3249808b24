import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { CancellationToken, WorkDoneProgress } from "vscode-languageclient/node";
import { Client } from "./client";
import { command } from "./commands";
import { isServed, SERVED } from "./language";
import { findLaunch } from "./launch";
import { reportFailure, ServerFailure } from "./messages";
import { type Watch, withProgress } from "./progress";
import type { Requests } from "./protocol";

type Method = keyof Requests;
type Params<M extends Method> = Requests[M][0];
type Result<M extends Method> = Requests[M][1];

/** The language server. It starts when something first needs it. */
export class Server {
  private readonly log = vscode.window.createOutputChannel("Mesa NIR", { log: true });
  private readonly diagnosed = new vscode.EventEmitter<vscode.Uri>();
  private readonly launched = new vscode.EventEmitter<Client>();
  private client: Promise<Client> | undefined;

  /** Fires once the server has taken in a change to a document, to the settings or to nirls.toml. */
  readonly onDidDiagnose = this.diagnosed.event;
  readonly onDidStart = this.launched.event;
  /** The server's commands that VS Code can show in a better way. */
  readonly overrides = new Map<string, (argument: never, execute: () => Promise<never>) => Promise<void>>();
  /** Gives those of a document's diagnostics that the Problems view should list. */
  listed = (_uri: vscode.Uri, diagnostics: vscode.Diagnostic[]) => diagnostics;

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

  async request<M extends Method>(method: M, params: Params<M>, watch: Watch = {}): Promise<Result<M>> {
    const client = await this.started();
    const { cancellation = CancellationToken.None, onProgress } = watch;
    const workDoneToken = onProgress && randomUUID();
    const listener =
      workDoneToken &&
      client.onProgress(WorkDoneProgress.type, workDoneToken, (update) => {
        if (update.kind === "report" && update.percentage !== undefined) onProgress(update.percentage / 100);
      });
    try {
      return await client.sendRequest(method, { ...params, workDoneToken }, cancellation);
    } catch (error) {
      throw cancellation.isCancellationRequested ? new vscode.CancellationError() : error;
    } finally {
      listener?.dispose();
    }
  }

  /** A request that may take long: it shows its progress and a button that cancels it. */
  longRequest<M extends Method>(title: string, method: M, params: Params<M>): Promise<Result<M>> {
    return withProgress(title, (watch) => this.request(method, params, watch));
  }

  async stop(): Promise<void> {
    const stopping = this.client;
    this.client = undefined;
    // A client that never started, or whose server hangs, has nothing more to give back.
    await stopping?.then((client) => client.dispose().finally(client.kill)).catch(() => {});
  }

  /** Requests that come meanwhile wait for the new server, so that two never run at once. */
  private restart(): Promise<Client> {
    const starting = this.stop().then(() => this.start());
    const fail = ({ message }: Error) => {
      if (this.client !== starting) return;
      const failure = new ServerFailure(message);
      this.client = Promise.reject(failure);
      this.client.catch(() => failure.show());
    };
    starting.then((client) => client.ended).then(fail, fail);
    this.client = starting;
    return starting;
  }

  started(): Promise<Client> {
    return this.client ?? this.restart();
  }

  private async start(): Promise<Client> {
    const settings = () => vscode.workspace.getConfiguration("nirls");
    const launch = await findLaunch(this.bundle, settings().get("server", {}));
    this.log.info(`Starting ${launch.command} ${launch.args.join(" ")}`);
    const client = new Client(launch, {
      documentSelector: SERVED,
      outputChannel: this.log,
      initializationOptions: settings,
      synchronize: { configurationSection: "nirls" },
      middleware: {
        executeCommand: (name, args, next) =>
          this.overrides
            .get(name)?.(args[0] as never, async () => (await next(name, args)) as never)
            .catch(reportFailure) ?? next(name, args),
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, this.listed(uri, diagnostics));
          this.diagnosed.fire(uri);
        },
      },
    });
    // How the process ended says more than the library's error does.
    const failure = await Promise.race([
      client.start().catch(() => client.explainFailedStart()),
      client.ended,
    ]);
    if (failure) throw failure;
    this.launched.fire(client);
    return client;
  }
}
