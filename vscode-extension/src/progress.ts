import * as vscode from "vscode";
import { plain } from "./messages";

const QUIET_MILLISECONDS = 400; // quicker work shows nothing

export interface Watch {
  cancellation?: vscode.CancellationToken;
  /** From 0 to 1. */
  onProgress?: (done: number) => void;
}

/** Shows how far the work has come, and a button that cancels it. */
export function withProgress<T>(title: string, work: (watch: Required<Watch>) => Promise<T>): Promise<T> {
  const stop = new vscode.CancellationTokenSource();
  let draw = () => {};
  let [reached, shown] = [0, 0];
  const onProgress = (done: number) => {
    reached = Math.max(reached, done);
    draw();
  };
  const result = work({ cancellation: stop.token, onProgress });
  const timer = setTimeout(() => {
    const location = vscode.ProgressLocation.Notification;
    vscode.window.withProgress({ title: plain(title), location, cancellable: true }, (bar, cancellation) => {
      draw = () => {
        if (reached > shown) bar.report({ increment: 100 * (reached - shown) });
        shown = reached;
      };
      draw();
      cancellation.onCancellationRequested(() => stop.cancel());
      return result.catch(() => {});
    });
  }, QUIET_MILLISECONDS);
  return result.finally(() => clearTimeout(timer));
}
