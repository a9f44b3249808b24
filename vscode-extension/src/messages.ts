import * as vscode from "vscode";

/** Notifications turn `[label](command:…)` into a link, and messages may quote a dump. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

/** The server could not start, or has stopped. */
export class ServerFailure extends Error {
  async show(): Promise<void> {
    const buttons = [
      { title: "Restart", command: "nirls.restart" },
      { title: "Show Log", command: "nirls.showLog" },
      { title: "Open Settings", command: "workbench.action.openSettings" },
    ];
    const chosen = await vscode.window.showErrorMessage(plain(this.message), ...buttons);
    if (chosen) await vscode.commands.executeCommand(chosen.command, "nirls.server");
  }
}

export function reportFailure(error: unknown): void {
  if (error instanceof ServerFailure) {
    void error.show();
  } else if (!(error instanceof vscode.CancellationError)) {
    void vscode.window.showErrorMessage(plain(reasonOf(error)), "Close");
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Shows a result, with buttons that act on it. Without any, VS Code would cut the text off at one line.
 * It does not wait for the user.
 */
export function notify(
  text: string,
  buttons: Record<string, () => unknown> = { Close: () => {} },
  kind: "Information" | "Warning" | "Error" = "Information",
): void {
  const choice = vscode.window[`show${kind}Message`](plain(text), ...Object.keys(buttons));
  Promise.resolve(choice)
    .then((title) => title && buttons[title]?.())
    .catch(reportFailure);
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function joined(...parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
