import * as vscode from "vscode";

/** Notifications turn `[label](command:…)` into a link, and messages may quote a dump. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

export function reportFailure(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) {
    void vscode.window.showErrorMessage(plain(error instanceof Error ? error.message : String(error)));
  }
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
