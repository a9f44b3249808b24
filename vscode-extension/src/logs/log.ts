// What the server has said of each log, kept until the log changes.
import { unwatchFile, watchFile } from "node:fs";
import * as vscode from "vscode";
import { debounce } from "../debounce";
import { fileName } from "../language";
import type { DumpLabel, Judgement, Shader, Step, Summary } from "../protocol";
import type { Server } from "../server";

const POLL_MILLISECONDS = 500;
/** Longer than a poll, so that a log that is still being written is read once, at its end. */
const SETTLE_MILLISECONDS = 800;

export class Log {
  /** By shader's number. They take a check of the whole log, so they come after the list. */
  readonly summaries = new Map<number, Summary>();
  /** By dump's number. They take each dump's IR, so they come after a shader's passes. */
  readonly peaks = new Map<number, number>();
  /** By dump's key, for the shaders that have been judged. */
  readonly judgements = new Map<string, Judgement>();
  private readonly counting = new Map<Shader, Promise<void>>();
  private readonly steps = new Map<Shader, Promise<Step[]>>();

  constructor(
    private readonly server: Server,
    readonly uri: string,
    readonly shaders: Shader[],
  ) {}

  find(key: string): { shader: Shader; label: DumpLabel } {
    for (const shader of this.shaders) {
      const label = shader.dumps.find((each) => each.key === key);
      if (label) return { shader, label };
    }
    throw new Error(`${fileName(this.uri)} has changed, and no longer has “${key}”.`);
  }

  keyOf(dump: number): string {
    const label = this.shaders.flatMap(({ dumps }) => dumps).find((each) => each.dump === dump);
    if (!label) throw new Error(`${fileName(this.uri)} has changed, and no longer has a dump ${dump}.`);
    return label.key;
  }

  stepsOf(shader: Shader): Promise<Step[]> {
    return cached(this.steps, shader, () =>
      this.server.request("nirls/shaderPasses", { log: this.uri, shader: shader.key }),
    );
  }

  countRegisters(shader: Shader): Promise<void> {
    return cached(this.counting, shader, async () => {
      const peaks = await this.server.request("nirls/shaderPressure", { log: this.uri, shader: shader.key });
      for (const [at, { dump }] of shader.dumps.entries()) this.peaks.set(dump, peaks[at] ?? 0);
    });
  }

  async summarise(cancellation: vscode.CancellationToken): Promise<void> {
    if (this.summaries.size) return;
    const summaries = await this.server.request("nirls/shaderSummaries", { log: this.uri }, { cancellation });
    for (const summary of summaries) this.summaries.set(summary.id, summary);
  }
}

export class Logs {
  private readonly logs = new Map<string, Promise<Log>>();
  private readonly watched = new Map<string, () => void>();
  private readonly changed = new vscode.EventEmitter<string>();
  private readonly paths: string[] = [];
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable[] {
    const touch = ({ uri }: vscode.TextDocument) => this.watched.get(uri.toString())?.();
    return [
      vscode.workspace.onDidChangeTextDocument((edit) => edit.contentChanges.length && touch(edit.document)),
      // Its edits may not have been saved.
      vscode.workspace.onDidCloseTextDocument((document) => document.version > 1 && touch(document)),
      new vscode.Disposable(() => {
        for (const path of this.paths) unwatchFile(path);
      }),
    ];
  }

  read(uri: string): Promise<Log> {
    this.watch(uri);
    return cached(this.logs, uri, async () => {
      const shaders = await this.server.longRequest(`Reading ${fileName(uri)}`, "nirls/logShaders", {
        log: uri,
      });
      return new Log(this.server, uri, shaders);
    });
  }

  /** As it is now, if it has been read since it last changed. */
  async known(uri: string): Promise<Log | undefined> {
    return this.logs.get(uri)?.catch(() => undefined);
  }

  reload(uri: string): void {
    this.logs.delete(uri);
    this.changed.fire(uri);
  }

  watch(uri: string): void {
    if (this.watched.has(uri)) return;
    const settle = debounce(() => this.reload(uri), SETTLE_MILLISECONDS);
    const touch = () => {
      this.logs.delete(uri);
      settle();
    };
    this.watched.set(uri, touch);
    const { scheme, fsPath } = vscode.Uri.parse(uri);
    if (scheme !== "file") return;
    // Polling works outside the workspace, on network mounts, and across a file's deletion.
    watchFile(fsPath, { interval: POLL_MILLISECONDS, persistent: false }, touch);
    this.paths.push(fsPath);
  }
}

/** A failure is not kept. */
function cached<K, V>(cache: Map<K, Promise<V>>, key: K, make: () => Promise<V>): Promise<V> {
  const promise = cache.get(key) ?? make();
  cache.set(key, promise);
  promise.catch(() => cache.get(key) === promise && cache.delete(key));
  return promise;
}
