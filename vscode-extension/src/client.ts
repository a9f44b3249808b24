// One run of the server's process, and the LSP client that talks to it.
import { spawn } from "node:child_process";
import {
  CloseAction,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  type LanguageClientOptions,
  MessageType,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import { type Launch, lastLine } from "./launch";
import { notify } from "./messages";

export class Client extends LanguageClient {
  /** Settles when the process has ended, for whatever reason, with words for the user. */
  readonly ended: Promise<Error>;
  readonly kill: () => void;

  constructor({ command, args, options }: Launch, clientOptions: LanguageClientOptions) {
    const child = spawn(command, args, options);
    super("nirls", "Mesa NIR", async () => child, {
      ...clientOptions,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => ({ action: CloseAction.DoNotRestart }),
      },
    });
    // As the library shows them, a refusal's reason would be cut off at one line.
    this.onNotification(ShowMessageNotification.type, ({ type, message }) =>
      notify(
        message,
        undefined,
        type === MessageType.Error ? "Error" : type === MessageType.Warning ? "Warning" : "Information",
      ),
    );
    let lastWords = "";
    child.stderr.on("data", (chunk) => {
      lastWords = lastLine(`${chunk}`) || lastWords;
    });
    this.kill = () => child.kill();
    this.ended = new Promise((settle) => {
      child.on("error", ({ message }) =>
        settle(new Error(`Cannot start the NIR server (${message}). Check the settings under nirls.server.`)),
      );
      child.on("exit", (code, signal) => {
        const cause = signal
          ? `was ended by ${signal}`
          : `exited with code ${code}: ${lastWords || "no message"}`;
        settle(new Error(`The NIR server ${cause}. Restart it. If it stops again, see its log.`));
      });
    });
  }

  /** A server that refused to initialise is still running, and one that died may not be reaped yet. */
  explainFailedStart(): Promise<Error> {
    setTimeout(this.kill, 2000);
    return this.ended;
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { nirlsDrawsResults: true };
  }

  /** To the log only: the library's own notifications speak of requests and connections. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
