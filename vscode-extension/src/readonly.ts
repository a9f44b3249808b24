// Texts that the server makes, as read-only files. VS Code restores the tabs of a file system after a
// reload, but not those of a content provider.
import * as vscode from "vscode";
import { reasonOf } from "./messages";

export class ReadonlyFiles<Query> implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private mtime = Date.now();

  /** A URI's query says all that `textOf` needs. */
  constructor(
    private readonly scheme: string,
    private readonly textOf: (query: Query) => Promise<string>,
  ) {}

  register(): vscode.Disposable {
    const options = { isReadonly: true, isCaseSensitive: true };
    return vscode.workspace.registerFileSystemProvider(this.scheme, this, options);
  }

  /** Has VS Code read some of the open ones again. */
  refresh(isStale: (query: Query) => boolean): void {
    this.mtime += 1;
    const uris = vscode.workspace.textDocuments.map(({ uri }) => uri);
    const stale = uris.filter((uri) => uri.scheme === this.scheme && isStale(JSON.parse(uri.query)));
    this.changed.fire(stale.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
  }

  /** A failure becomes the text, so that a tab never goes on showing what is no longer true. */
  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    // With a line break at its end, an editor that was scrolled down would show only the empty line.
    return Buffer.from(await this.textOf(JSON.parse(uri.query)).catch((error) => `// ${reasonOf(error)}`));
  }

  stat(): vscode.FileStat {
    return { type: vscode.FileType.File, ctime: 0, mtime: this.mtime, size: 0 };
  }

  watch = () => new vscode.Disposable(() => {});
  readDirectory = () => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;
}

export function readonlyUri(scheme: string, title: string, query: object): vscode.Uri {
  return vscode.Uri.from({
    scheme,
    path: `/${title.replaceAll("/", "∕")}.nir`,
    query: JSON.stringify(query),
  });
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
