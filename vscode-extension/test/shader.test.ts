// Working on one shader, in real VS Code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, retry, useWorkbench } from "./workbench";

const fog = fixture("fog.nir");
const workbench = useWorkbench({
  files: {
    "vc4.nir": `// nirls: target=vc4\n${fog}`,
    "invalid.nir": fog.replace("fsat %8", "fsat %88"),
    "unclamped.nir": fog.replace("fsat %8", "mov %8"),
    "report.txt": `The driver printed:\n\n${fog}`,
    "notes.md": fog,
  },
});

test("an error is underlined, and goes when it is mended", async () => {
  const code = workbench();
  await code.open("invalid.nir");
  await code.goTo(37, 24);
  await code.page.locator(".squiggly-error").waitFor();
  await code.page.keyboard.press("Delete");
  await code.page.locator(".squiggly-error").waitFor({ state: "detached" });
});

test("a hover explains an opcode", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.goTo(32, 22);
  assert.match(await code.hover("fmul"), /float/);
});

test("a quick fix lowers an instruction", async () => {
  const code = workbench();
  await code.open("vc4.nir");
  await code.page.locator(".squiggly-error, .squiggly-warning").first().waitFor();
  await code.goTo(14, 18);
  await retry(async () => {
    await code.page.keyboard.press("Control+.");
    await code.page.locator(".action-widget .monaco-list-row.focused").waitFor({ timeout: 5000 });
  });
  await code.page.keyboard.press("Enter");
  await code.line(/%3\s=\s(fmul|vec2)/).waitFor();
});

test("the status bar picks a target, whose rules then apply", async () => {
  const code = workbench();
  const squiggle = code.page.locator(".squiggly-error, .squiggly-warning").first();
  await code.open("fog.nir");
  await code.status("No target").click();
  await code.pick("etnaviv");
  await squiggle.waitFor();
  await code.status("etnaviv").click();
  await code.pick("Unset");
  await code.status("No target").waitFor();
  await squiggle.waitFor({ state: "detached" });
});

test("a preview is a diff that leaves the file alone", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Preview Pass…");
  await code.pick("bool-to-int32");
  await code.tab("fog.nir ↔ bool-to-int32").waitFor();
  await code.line("ige32").waitFor();
  assert.equal(await code.page.locator(".tab.dirty").count(), 0);
  assert.equal(readFileSync(join(code.folder, "fog.nir"), "utf8"), fog);
});

test("the graph jumps to a block, and follows the cursor", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Show Control-Flow Graph");
  await code.graph.getByRole("button", { name: "b4" }).click();
  await code.status("Ln 31, Col 1").waitFor();
  assert.equal(await code.graph.locator(".edge.back").count(), 1);
  await code.goTo(21);
  await code.graph.locator('.current[aria-label="b1"]').waitFor();
});

test("a run shows values, for inputs that one sets", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Run Shader with Inputs…");
  await code.answer("Values to set", "%2=1.0,2.0");
  await code.line(/fexp2.*0\.5,\s0\.25/).waitFor();
  await code.command("NIR: Hide Values");
  await code.line(/fexp2.*0\.25/).waitFor({ state: "detached" });
});

test("verifying against another file shows a counterexample", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Verify Against…");
  await code.pick("unclamped.nir");
  await code.notification(/differ/i).waitFor();
  await code.line(/fsat.*unclamped\.nir/).waitFor();
});

test("a text file is recognised by its content, any other on request", async () => {
  const code = workbench();
  await code.open("report.txt");
  await code.status("Mesa NIR").waitFor();
  await code.open("notes.md");
  await code.status("Markdown").waitFor();
  await code.command("NIR: Treat This File as NIR");
  await code.status("No target").waitFor();
});

test("the server can be restarted, and its log shown", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Restart Server");
  await code.command("NIR: Show Server Log");
  await code.page.locator(".panel .view-line", { hasText: "Starting" }).nth(1).waitFor();
  await code.open("invalid.nir");
  await code.goTo(37);
  await code.page.locator(".squiggly-error").waitFor();
});
