// "Run Shader" and "Verify Against". The server shows their values, as inlay hints.
import * as vscode from "vscode";
import { editorCommand } from "./commands";
import { cursorOf, lineStart } from "./language";
import { plain } from "./messages";
import type { RunOptions } from "./protocol";
import type { Server } from "./server";

const SEED = "seed=";
const SET_INPUTS = "Set Inputs…";
const HIDE_VALUES = "Hide Values";

export function registerRun(server: Server): vscode.Disposable[] {
  // A counterexample is remembered too, so that the next run can start from it.
  const lastOptions = new WeakMap<vscode.TextDocument, RunOptions>();

  async function run(editor: vscode.TextEditor, options: RunOptions): Promise<void> {
    const { summary } = await server.longRequest("Running the shader", "nirls/run", {
      ...cursorOf(editor),
      ...options,
    });
    await follow(editor, await vscode.window.showInformationMessage(plain(summary), SET_INPUTS, HIDE_VALUES));
  }

  async function follow(editor: vscode.TextEditor, button: string | undefined): Promise<void> {
    if (button === SET_INPUTS) await runWithInputs(editor);
    if (button === HIDE_VALUES) await hideValues(editor);
  }

  async function runWithInputs(editor: vscode.TextEditor): Promise<void> {
    const typed = await vscode.window.showInputBox({
      title: "Run Shader",
      prompt: "Values to set, separated by spaces. The seed decides all other inputs.",
      placeHolder: "%3=1.0,2.0 %7=0x10 seed=4",
      value: formatOptions(lastOptions.get(editor.document) ?? {}),
      validateInput: (text) =>
        Number.isSafeInteger(parseOptions(text).seed ?? 0) ? "" : "A seed is a whole number.",
    });
    if (typed === undefined) return;
    const options = parseOptions(typed);
    lastOptions.set(editor.document, options);
    await run(editor, options);
  }

  async function verify(editor: vscode.TextEditor): Promise<void> {
    const cursor = cursorOf(editor);
    const [other] =
      (await vscode.window.showOpenDialog({ title: "Verify Against", openLabel: "Verify" })) ?? [];
    if (!other) return;
    const { verdict, summary, line, seed, inputs } = await server.longRequest(
      "Comparing the shaders",
      "nirls/verify",
      {
        ...cursor,
        against: other.toString(),
      },
    );
    if (verdict !== "different") {
      // Without a button, VS Code would cut the message off at one line.
      void vscode.window.showInformationMessage(plain(summary), "Close");
      return;
    }
    lastOptions.set(editor.document, { seed, inputs });
    if (line !== null) {
      await vscode.window.showTextDocument(editor.document, {
        viewColumn: editor.viewColumn,
        selection: lineStart(line),
      });
    }
    await follow(editor, await vscode.window.showWarningMessage(plain(summary), SET_INPUTS, HIDE_VALUES));
  }

  return [
    editorCommand("run", (editor) => run(editor, lastOptions.get(editor.document) ?? {})),
    editorCommand("runWithInputs", runWithInputs),
    editorCommand("verify", verify),
    editorCommand("hideValues", hideValues),
  ];
}

async function hideValues(editor: vscode.TextEditor): Promise<void> {
  await vscode.commands.executeCommand("nirls.clearValues", { textDocument: cursorOf(editor).textDocument });
}

function parseOptions(text: string): RunOptions {
  const words = text.replace(/\s*([=,])\s*/g, "$1").match(/\S+/g) ?? [];
  const seed = words.findLast((word) => word.startsWith(SEED))?.slice(SEED.length);
  return { inputs: words.filter((word) => !word.startsWith(SEED)), seed: seed ? Number(seed) : undefined };
}

function formatOptions({ inputs = [], seed }: RunOptions): string {
  return [...inputs, ...(seed === undefined ? [] : [SEED + seed])].join(" ");
}
