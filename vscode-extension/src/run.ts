// "Run Shader" and "Verify Against". The server shows their values, as inlay hints.
import * as vscode from "vscode";
import { editorCommand } from "./commands";
import { mismatchMarks } from "./decorations";
import { cursorOf, fileName, lineStart } from "./language";
import { pickShader } from "./logs/picker";
import { notify, plain } from "./messages";
import type { RunOptions } from "./protocol";
import type { Server } from "./server";

const SEED = "seed=";
const PROMPT = "Values to set, separated by spaces, and a seed for all other inputs";

export function registerRun(server: Server): vscode.Disposable[] {
  // What the input box starts with: the last inputs typed, or a counterexample's.
  const lastOptions = new WeakMap<vscode.TextDocument, RunOptions>();
  const mismatches = mismatchMarks();

  async function run(editor: vscode.TextEditor, options: RunOptions = {}): Promise<void> {
    const params = { ...cursorOf(editor), ...options };
    const { summary } = await server.longRequest("Running the shader", "nirls/run", params);
    mismatches.clear();
    notify(summary, { "Set Inputs…": () => runWithInputs(editor), "Hide Values": () => hideValues(editor) });
  }

  async function runWithInputs(editor: vscode.TextEditor): Promise<void> {
    const box = vscode.window.createInputBox();
    box.title = "Run Shader";
    box.prompt = `${PROMPT}.`;
    box.value = formatOptions(lastOptions.get(editor.document) ?? {});
    // Finding them takes a run, which the box does not wait for.
    const closed = new vscode.CancellationTokenSource();
    server.request("nirls/inputs", cursorOf(editor), { cancellation: closed.token }).then(
      ({ examples }) => {
        box.prompt = `${PROMPT}, such as ${plain([...examples, `${SEED}4`].join(" "))}`;
      },
      () => {},
    );
    const typed = await new Promise<string | undefined>((answer) => {
      box.onDidAccept(() => answer(box.value));
      box.onDidHide(() => answer(undefined));
      box.show();
    });
    closed.cancel();
    box.dispose();
    if (typed === undefined) return;
    const options = parseOptions(typed);
    if (!Number.isSafeInteger(options.seed ?? 0)) throw new Error("A seed is a whole number.");
    lastOptions.set(editor.document, options);
    await run(editor, options);
  }

  async function verify(editor: vscode.TextEditor): Promise<void> {
    const cursor = cursorOf(editor);
    const other = await pickShader(server, "Verify Against", editor.document.uri);
    if (!other) return;
    const { verdict, summary, line, otherLine, seed, inputs } = await server.longRequest(
      "Comparing the shaders",
      "nirls/verify",
      { ...cursor, ...other.reference },
    );
    mismatches.clear();
    if (verdict !== "different") return notify(summary);
    lastOptions.set(editor.document, { seed, inputs });

    const buttons: Record<string, () => unknown> = {};
    if (line !== null) {
      buttons[`Go to Line ${line + 1}`] = mark(editor.document.uri, line, editor.viewColumn);
      editor.selection = lineStart(line);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
    if (otherLine !== null) {
      const title = other.reference.againstDump ? "the Other Dump" : fileName(other.uri);
      buttons[`Show in ${title}`] = mark(other.uri, otherLine, vscode.ViewColumn.Beside);
    }
    notify(summary, { ...buttons, "Hide Values": () => hideValues(editor) }, "Warning");
  }

  /** Marks a line, and gives the way to it. */
  function mark(uri: vscode.Uri, line: number, viewColumn: vscode.ViewColumn | undefined): () => unknown {
    const selection = lineStart(line);
    mismatches.set(uri, [{ range: selection }]);
    return () => vscode.window.showTextDocument(uri, { viewColumn, selection });
  }

  async function hideValues(editor: vscode.TextEditor): Promise<void> {
    mismatches.clear();
    await vscode.commands.executeCommand("nirls.clearValues", {
      textDocument: cursorOf(editor).textDocument,
    });
  }

  return [
    ...mismatches.register(),
    editorCommand("run", (editor) => run(editor)),
    editorCommand("runWithInputs", runWithInputs),
    editorCommand("verify", verify),
    editorCommand("hideValues", hideValues),
  ];
}

function parseOptions(text: string): RunOptions {
  const words = text.replace(/\s*([=,])\s*/g, "$1").match(/\S+/g) ?? [];
  const seed = words.findLast((word) => word.startsWith(SEED))?.slice(SEED.length);
  return { inputs: words.filter((word) => !word.startsWith(SEED)), seed: seed ? Number(seed) : undefined };
}

function formatOptions({ inputs = [], seed }: RunOptions): string {
  return [...inputs, ...(seed === undefined ? [] : [SEED + seed])].join(" ");
}
