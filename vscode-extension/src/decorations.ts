import * as vscode from "vscode";

/** Decorations of one style that stay with a document, in any editor, until its text changes. */
export class Decorations {
  private readonly type: vscode.TextEditorDecorationType;
  private readonly byUri = new Map<string, vscode.DecorationOptions[]>();

  constructor(
    style: vscode.DecorationRenderOptions,
    private readonly onDraw?: (isAnyShown: boolean) => unknown,
  ) {
    this.type = vscode.window.createTextEditorDecorationType(style);
  }

  register(): vscode.Disposable[] {
    return [
      this.type,
      vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length && this.byUri.delete(document.uri.toString())) this.draw();
      }),
    ];
  }

  set(uri: vscode.Uri, options: vscode.DecorationOptions[]): void {
    this.byUri.set(uri.toString(), options);
    this.draw();
  }

  clear(): void {
    this.byUri.clear();
    this.draw();
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.type, this.byUri.get(editor.document.uri.toString()) ?? []);
    }
    this.onDraw?.(this.byUri.size > 0);
  }
}

/** The line at which two shaders first differ. */
export function mismatchMarks(): Decorations {
  return new Decorations({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.stackFrameHighlightBackground"),
    borderColor: new vscode.ThemeColor("editorWarning.foreground"),
    borderStyle: "solid",
    borderWidth: "1px 0",
    overviewRulerColor: new vscode.ThemeColor("editorWarning.foreground"),
  });
}
