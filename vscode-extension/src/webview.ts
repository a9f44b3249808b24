import * as vscode from "vscode";

/** Shows a page of webview/. It can load nothing but its own script and styles. */
export function loadPage(webview: vscode.Webview, assets: vscode.Uri, page: string): void {
  const asset = (extension: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, `${page}.${extension}`));
  webview.options = { enableScripts: true, localResourceRoots: [assets] };
  webview.html = `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy"
              content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
        <link rel="stylesheet" href="${asset("css")}">
      </head>
      <body><script src="${asset("js")}"></script></body>
    </html>`;
}
