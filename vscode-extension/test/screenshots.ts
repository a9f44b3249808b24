// Draws each scene in a dark and a light theme, into out/screenshots. docs/images keeps the best.
import { readFileSync } from "node:fs";
import { fixture, Workbench } from "./workbench";

const THEMES = { dark: "Dark Modern", light: "Light Modern" };

const SCENES: Record<string, (code: Workbench) => Promise<void>> = {
  async hover(code) {
    await code.open("etnaviv.nir");
    await code.command("View: Close Primary Side Bar");
    await code.goTo(15, 18);
    await code.hover("etnaviv");
  },
  async graph(code) {
    await code.open("fog.nir");
    await code.command("View: Close Primary Side Bar");
    await code.command("NIR: Run Shader with Inputs…");
    await code.answer("Values to set", "%1=1.0,0.5,8.0,1.0 %2=1.0,2.0");
    await code.line(/fexp2.*0\.25/).waitFor();
    await code.command("Notifications: Clear All Notifications");
    await code.command("NIR: Show Control-Flow Graph");
    await code.webview.getByRole("button", { name: "b1" }).click();
  },
  async guilty(code) {
    await code.page.setViewportSize({ width: 1600, height: 620 });
    await code.openLog("broken-tint.log");
    await code.command("NIR: Find the Guilty Pass");
    await code.notification("changed what").waitFor();
    await code.page.locator('.modified .view-overlays [class*="TextEditorDecorationType"]').waitFor();
    await code.webview.getByText("live registers, up to").waitFor();
  },
  async passes(code) {
    await code.page.setViewportSize({ width: 1280, height: 600 });
    await code.openLog("passes.log");
    await code.expand("quad");
    await code.expand("glow");
    await code.row("nir_opt_algebraic").first().click();
    await code.page.locator(".modified .line-insert").first().waitFor();
    await code.webview.getByText("live registers, up to").waitFor();
  },
};

async function main(): Promise<void> {
  for (const [shade, theme] of Object.entries(THEMES)) {
    const code = await Workbench.start({
      files: {
        "broken-tint.log": readFileSync("../examples/broken-tint.log"),
        "etnaviv.nir": `// nirls: target=etnaviv\n${fixture("fog.nir")}`,
      },
      settings: { "workbench.colorTheme": theme, "editor.fontSize": 12, "breadcrumbs.enabled": false },
    });
    try {
      for (const [name, arrange] of Object.entries(SCENES)) {
        await arrange(code);
        await code.page.mouse.move(0, 0);
        await code.page.waitForTimeout(1500);
        await code.page.screenshot({ path: `out/screenshots/${name}-${shade}.png` });
        await code.reset();
      }
    } catch (error) {
      await code.page.screenshot({ path: "out/screenshots/failure.png" });
      throw error;
    } finally {
      await code.close();
    }
  }
}

void main();
