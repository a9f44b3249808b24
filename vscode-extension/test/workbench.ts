// Real VS Code for a test: code-server on loopback with a fresh profile, seen through Chromium.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before } from "node:test";
import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";

const FIXTURES = resolve("../tests/editors/fixtures");
const VSIX = resolve(`nirls-${process.platform}-${process.arch}.vsix`);
const PATIENCE = Number(process.env.NIRLS_PATIENCE ?? 60_000);

const QUIET_PROFILE = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.colorTheme": process.env.NIRLS_THEME ?? "Dark Modern",
  "workbench.editor.restoreViewState": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

interface Options {
  /** Added to the fixtures. Those that start with `#!` can be run. */
  files?: Record<string, string | Buffer> | ((folder: string) => Record<string, string | Buffer>);
  settings?: Record<string, unknown>;
  trusted?: boolean;
}

export class Workbench {
  private constructor(
    readonly page: Page,
    readonly folder: string,
    readonly close: () => Promise<void>,
  ) {}

  static async start({ files = {}, settings, trusted = true }: Options = {}): Promise<Workbench> {
    const home = mkdtempSync(join(tmpdir(), "nirls-"));
    const folder = join(home, "shaders");
    cpSync(FIXTURES, folder, { recursive: true });
    writeFiles(folder, typeof files === "function" ? files(folder) : files);
    writeFiles(home, { "profile/User/settings.json": JSON.stringify({ ...QUIET_PROFILE, ...settings }) });

    const browser = await chromium.launch({ executablePath: onPath("chromium") });
    const server = startCodeServer(home, trusted);
    process.once("exit", server.stop); // also when the run is interrupted
    const close = async () => {
      await browser.close();
      process.off("exit", server.stop);
      server.stop();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    };
    try {
      const page = await browser.newPage({
        viewport: { width: 1280, height: 760 },
        permissions: ["clipboard-read", "clipboard-write"],
      });
      page.setDefaultTimeout(PATIENCE);
      // The workbench would look for its extension gallery and its updates.
      await page.route(
        (url) => url.hostname !== "127.0.0.1",
        (route) => route.abort(),
      );
      await page.goto(`${await server.address}?folder=${folder}`);
      await page.getByRole("treeitem", { name: "fog.nir" }).waitFor();
      await page.getByRole("tab", { name: "NIR Passes" }).waitFor();
      return new Workbench(page, folder, close);
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** The visible lines of the file's editor, or of the right side of a diff. */
  get text(): Locator {
    return this.page
      .locator(
        ".editor-instance .monaco-editor:not(.original-in-monaco-diff-editor) .lines-content > .view-lines",
      )
      .first();
  }

  line(text: string | RegExp): Locator {
    return this.text.locator(".view-line", { hasText: text });
  }

  row(name: string | RegExp): Locator {
    return this.page.locator(".sidebar .monaco-list-row", { hasText: name });
  }

  tab(name: string): Locator {
    return this.page.locator(".tab.active", { hasText: name });
  }

  status(text: string): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  get webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Replaces a file of the folder, as another program would. */
  write(file: string, content: string): void {
    writeFiles(this.folder, { [file]: content });
  }

  async openLog(file: string): Promise<void> {
    await this.command("NIR: Open Log…");
    await this.pick(file);
    await this.showsLog(file);
  }

  async showsLog(file: string): Promise<void> {
    await this.firstShaderOf(file).waitFor();
  }

  firstShaderOf(log: string): Locator {
    return this.page.getByRole("treeitem", { name: `Shader 1 of ${log}` });
  }

  /** Replaces the selection in the focused editor, all at once. */
  async paste(text: string): Promise<void> {
    await this.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(text)})`);
    await this.page.keyboard.press("Control+V");
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  /** It waits for the shaders' sizes and the passes' pressures, since each draws the rows again. */
  async expand(name: string): Promise<void> {
    await this.row(/\d instruction/)
      .first()
      .waitFor();
    await retry(async () => {
      if ((await this.row(name).getAttribute("aria-expanded")) === "false") await this.row(name).click();
      await this.row(/\d live/)
        .first()
        .waitFor({ timeout: 10_000 });
    });
  }

  /** The text of the hover at the cursor, once it holds `expected`. */
  async hover(expected: string): Promise<string> {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: expected });
    await retry(async () => {
      await this.command("Show or Focus Hover");
      await hover.waitFor({ timeout: 5000 });
    });
    return hover.innerText();
  }

  /** VS Code drops a click on a lens or a row while it replaces them. */
  async clickUntil(target: Locator, outcome: Locator): Promise<void> {
    await target.waitFor();
    await retry(async () => {
      if (await target.isVisible()) await target.click({ timeout: 5000 });
      await outcome.waitFor({ timeout: 10_000 });
    });
  }

  async clickLens(text: string | RegExp, outcome: Locator): Promise<void> {
    await this.clickUntil(
      this.page.locator(".codelens-decoration a:visible", { hasText: text }).last(),
      outcome,
    );
  }

  async openPass(name: string): Promise<void> {
    await this.clickUntil(this.row(name).first(), this.tab(name));
  }

  async quickFix(title: string | RegExp): Promise<void> {
    const action = this.page.locator(".action-widget .monaco-list-row.action", { hasText: title }).first();
    await retry(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      await action.waitFor({ timeout: 5000 });
    });
    // The menu ignores the mouse until it has moved.
    await action.hover({ force: true, position: { x: 5, y: 5 } });
    await action.click({ force: true });
  }

  async open(file: string): Promise<void> {
    // A window that is still being restored may yet switch the side bar to another view.
    await retry(async () => {
      await this.page.keyboard.press("Control+Shift+E");
      await this.row(file).first().dblclick({ timeout: 10_000 });
    });
    await this.tab(file).waitFor();
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }

  async goTo(line: number, column = 1): Promise<void> {
    await this.page.keyboard.press("Control+G");
    await this.type(`:${line}:${column}`);
    await this.status(`Ln ${line}, Col ${column}`).waitFor();
  }

  /** Runs a command from the palette, which lists only those that applied when it opened. */
  async command(title: string): Promise<void> {
    await retry(async () => {
      if (await this.input.isVisible()) await this.input.press("Escape");
      await this.page.keyboard.press("F1");
      await this.input.fill(`>${title}`, { timeout: 5000 });
      await this.choice(title).click({ timeout: 5000 });
    });
  }

  async pick(label: string): Promise<void> {
    await this.choice(label).click();
  }

  /** Answers the input box that shows `prompt`, as its message or its placeholder. */
  async answer(prompt: string, text: string): Promise<void> {
    const box = this.page.locator(".quick-input-widget:visible");
    await box.getByText(prompt).or(box.getByPlaceholder(prompt)).first().waitFor();
    await this.type(text);
  }

  private async type(text: string): Promise<void> {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Back to an empty window, with every edit undone. */
  async reset(): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.command("Notifications: Clear All Notifications");
    while (await this.page.locator(".tab").count()) {
      await this.command("View: Revert and Close Editor");
    }
  }

  private get input(): Locator {
    return this.page.locator(".quick-input-box input");
  }

  choice(label: string): Locator {
    const whole = new RegExp(`^${label.replace(/[.*+?^$()|[\]\\]/g, "\\$&")}$`);
    return this.page.locator(".quick-input-list .label-name", { hasText: whole }).first();
  }
}

/** One workbench for all the tests of a file. Each leaves a picture of its end in out/screens. */
export function useWorkbench(options: Options): () => Workbench {
  let workbench: Workbench;
  before(async () => {
    workbench = await Workbench.start(options);
  });
  afterEach(async ({ name }) => {
    await workbench.page.screenshot({ path: `out/screens/${name}.png` });
    await workbench.reset();
  });
  after(() => workbench?.close());
  return () => workbench;
}

export function fixture(name: string): string {
  return readFileSync(join(FIXTURES, name), "utf8");
}

/** Its first instruction is on line 6, below any preface. */
export function shader(preface: string, ...body: string[]): string {
  const head = ["shader: MESA_SHADER_FRAGMENT", "decl_function main () (entrypoint)", "", "impl main {"];
  return `${preface}${[...head, "    block b0:", ...body.map((line) => `    ${line}`), "}"].join("\n")}\n`;
}

/** For a step that VS Code does not repeat by itself when it came too early, such as a hover. */
export async function retry(step: () => Promise<void>, attempts = 8): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (attempts === 1) throw error;
    await retry(step, attempts - 1);
  }
}

function startCodeServer(home: string, trusted: boolean): { address: Promise<string>; stop: () => void } {
  // The only Python in sight is a new, empty environment: the .vsix has to bring all the rest.
  execFileSync(process.env.PYTHON ?? "python3", ["-m", "venv", "--without-pip", join(home, "python")]);
  const program = onPath("code-server");
  const env = {
    HOME: home,
    VSCODE_CLI: "1", // or else VS Code would take its PATH from a login shell
    PATH: [join(home, "python/bin"), dirname(program), "/usr/bin", "/bin"].join(delimiter),
  };
  const profile = ["--user-data-dir", join(home, "profile"), "--extensions-dir", join(home, "extensions")];
  execFileSync(program, [...profile, "--install-extension", VSIX], { env, stdio: "pipe" });

  const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  if (trusted) flags.push("--disable-workspace-trust");
  const child = spawn(program, [...profile, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const address = new Promise<string>((found, failed) => {
    createInterface(child.stdout).on("line", (line) => {
      const url = line.match(/listening on (http:\S+)/)?.[1];
      if (url) found(url);
    });
    child.on("exit", (code) => failed(new Error(`code-server exited with ${code}`)));
  });
  // The whole process group, so that the extension host and the language server go too.
  return { address, stop: () => child.pid && child.exitCode === null && process.kill(-child.pid, "SIGKILL") };
}

function writeFiles(folder: string, files: Record<string, string | Buffer>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: content.toString().startsWith("#!") ? 0o755 : 0o644 });
  }
}

function onPath(program: string): string {
  return execFileSync("which", [program], { encoding: "utf8" }).trim();
}
