// The guilty pass, two builds, slices, pressure and algebraic rules, in real VS Code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { useWorkbench } from "./workbench";

const example = (name: string) => readFileSync(`../examples/${name}`, "utf8");
const RULE = "(('fsub', a, b), ('fadd', a, ('fneg', b)))";
const workbench = useWorkbench({
  files: (folder) => ({
    "nirls.toml": 'mesa = "table.json"',
    "table.json": JSON.stringify({
      ...JSON.parse(readFileSync("../ir/nirls_ir/opinfo/tables/26.1.json", "utf8")),
      checkout: { root: folder },
      algebraic_passes: { nir_opt_algebraic: { order: 0, path: "algebraic.py" } },
      rules: { "nir_opt_algebraic 0000": [2, RULE] },
    }),
    "algebraic.py": `rules = [\n    ${RULE},\n]\n`,
    "good.log": example("tint.log"),
    "bad.log": example("broken-tint.log"),
    "rules.py": "rules = [\n    (('iabs', ('ineg', a)), a),\n]\n",
  }),
});

test("a rule in a Python file is proved as it is typed", async () => {
  const code = workbench();
  await code.open("rules.py");
  await code.page.locator(".squiggly-error").waitFor();
  await code.goTo(2, 29);
  await code.page.keyboard.press("Delete");
  await code.paste("('iabs', a)");
  await code.page.locator(".squiggly-info").waitFor();
  await code.page.locator(".squiggly-error").waitFor({ state: "detached" });
  assert.match(await code.hover("proved"), /64 bits/);
});

test("a pass's diff names the rule that fired, as a link to its line", async () => {
  const code = workbench();
  await code.openLog("good.log");
  await code.expand("fragment");
  await code.openPass("nir_opt_algebraic");
  await code.clickLens("('fneg', b)", code.tab("algebraic.py"));
  await code.status("Ln 2,").waitFor();
  await code.command("View: Close Editor");
  await code.page.locator(".modified .codelens-decoration a", { hasText: "('fneg', b)" }).waitFor();
});

test("the matches of a pattern are listed as locations", async () => {
  const code = workbench();
  await code.openLog("bad.log");
  await code.command("NIR: Find Pattern…");
  await code.answer("search expression", "('fsat', ('ffma', a, b, c))");
  await code.page.locator(".peekview-widget .monaco-list-row", { hasText: "fsat" }).first().waitFor();
});

test("a slice fades the other lines, folds them, and ends with Escape", async () => {
  const code = workbench();
  const isFaded = '[class*="TextEditorDecorationType"]';
  await code.open("fog.nir");
  await code.status("No target").waitFor();
  await code.goTo(14, 12);
  await code.command("NIR: Show What This Depends On");
  await code.line("phi").first().locator(isFaded).first().waitFor();
  assert.equal(await code.line("fneg").locator(isFaded).count(), 0);
  await code.notification("%4 depends on 3").getByText("Fold the Rest").click();
  await code.line("phi").first().waitFor({ state: "detached" });
  await code.status("Ln 14, Col 12").waitFor();
  await code.page.keyboard.press("Escape");
  await code.line("phi").first().waitFor();
  await code.text.locator(isFaded).first().waitFor({ state: "detached" });
  await code.command("NIR: Show What This Affects");
  await code.line("fneg").locator(isFaded).first().waitFor();
});

test("pressure is a hint on each line, and a lens lists what is live at the peak", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.status("No target").waitFor();
  await code.command("NIR: Toggle Register Pressure");
  await code.line(/fexp2.*\d\slive/).waitFor();
  await code.command("NIR: Toggle Register Pressure");
  await code.line(/fexp2.*live/).waitFor({ state: "detached" });
  await code.clickLens("peak:", code.page.locator(".peekview-widget .monaco-list-row", { hasText: "fexp2" }));
});

test("the passes have their pressure, and a chart that leads to the pass that added most", async () => {
  const code = workbench();
  await code.openLog("bad.log");
  await code.expand("fragment");
  await code.row(/acme_fuse_ffma.*\d live/).waitFor();
  await code.webview.getByText("live registers, up to").waitFor();
  await code.clickUntil(code.webview.locator(".steepest").first(), code.tab("nir_opt_algebraic · fragment"));
  await code.webview.locator(".steepest.selected").first().waitFor();
});

test("a lens in the example log leads to the guilty pass, with values beside both sides", async () => {
  const code = workbench();
  await code.open("bad.log");
  await code.clickLens(
    "Find the guilty pass",
    code.notification(/acme_fuse_ffma changed what fragment GLSL3.* computes/),
  );
  await code.tab("acme_fuse_ffma · fragment").waitFor();
  await code.row(/^acme_fuse_ffma\s*wrong/).waitFor();
  await code
    .row(/^nir_copy_prop\s*proved/)
    .first()
    .waitFor();
  await code.status("Ln 15,").waitFor();
  for (const side of [".original", ".modified"]) {
    await code.page.locator(`${side} .view-overlays [class*="TextEditorDecorationType"]`).first().waitFor();
  }
  await code.page.waitForFunction(`[...document.querySelectorAll(".modified .view-line span")]
    .some((each) => getComputedStyle(each, "::after").content.includes("before the pass"))`);
});

test("the search for a guilty pass shows its progress, and can be cancelled", async () => {
  const code = workbench();
  const tint = example("broken-tint.log");
  code.write(
    "long.log",
    tint.slice(tint.indexOf("nir_opt_algebraic"), tint.indexOf("nir_opt_dce\nshader")).repeat(2000),
  );
  await code.openLog("long.log");
  await code.command("NIR: Find the Guilty Pass");
  await code.notification("Judging the passes").getByRole("button", { name: "Cancel" }).click();
  await code.notification("Stopped with 0 of 1 shader judged").waitFor();
});

test("two logs are listed in pairs, and a click opens both builds where they part", async () => {
  const code = workbench();
  await code.command("NIR: Compare Logs…");
  for (const file of ["good.log", "bad.log"]) {
    await code.page.locator(".quick-input-title", { hasText: file.slice(0, -4) }).waitFor();
    await code.pick("Browse…");
    await code.pick(file);
  }
  await code.row(/vertex.*the same/).waitFor();
  await code.clickUntil(code.row("differs since acme_fuse_ffma"), code.tab("good.log ↔ bad.log"));
  await code.page.locator(".modified .line-insert").waitFor();
  await code.showsLog("bad.log");
  await code.command("NIR: Check That the Builds Compute the Same");
  await code.row("wrong since acme_fuse_ffma").waitFor();
});
