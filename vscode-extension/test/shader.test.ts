// Working on one shader, in real VS Code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, shader, useWorkbench } from "./workbench";

const fog = fixture("fog.nir");
const workbench = useWorkbench({
  files: {
    "vc4.nir": `// nirls: target=vc4\n${fog}`,
    "invalid.nir": fog.replace("fsat %8", "fsat %88"),
    "unclamped.nir": fog.replace("fsat %8", "mov %8"),
    "narrow.nir": fog.replace("32x4  %12", "16x4  %12"),
    "refused.nir": `// nirls: target=vc4\n${fog.replace("fneg %2", "fneg %22")}`,
    "nvidia.nir": shader("", "32  %0 = @load_sm_id_nv", "32  %1 = fmod %0, %0"),
    "types.nir": shader(
      "",
      "32  %0 = load_const (0x3f800000 = 1.000000)",
      "32  %1 = fsin %0",
      "32x4  %2 = vec4 %1, %1, %1, %1",
    ),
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
  await code.quickFix(/./);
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

test("the picker offers first the target that a dump is evidently for", async () => {
  const code = workbench();
  await code.open("nvidia.nir");
  await code.page.locator(".squiggly-info").first().waitFor();
  await code.status("No target").click();
  await code.page.locator(".quick-input-list").getByText("(suggested) NVIDIA").waitFor();
  await code.page.keyboard.press("Enter");
  await code.page.locator(".squiggly-error").first().waitFor();
  await code.line("fmod").getByText("fmod").click();
  assert.match(await code.hover("no case"), /nak has no case for .fmod./);
  await code.status("nak").click();
  await code.pick("Unset");
  await code.status("No target").waitFor();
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

test("a preview can be applied from where it is shown", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Preview Pass…");
  await code.pick("bool-to-int32");
  await code.page.getByRole("button", { name: "Apply This Pass" }).click();
  await code.page.locator(".tab.active.dirty", { hasText: "fog.nir" }).waitFor();
  await code.line("ige32").waitFor();
  await code.page.locator(".tab", { hasText: "bool-to-int32" }).waitFor({ state: "detached" });
  assert.equal(await code.page.locator(".notification-toast .codicon-error").count(), 0);
});

test("a refusal is shown in the server's words alone", async () => {
  const code = workbench();
  await code.open("refused.nir");
  await code.page.locator(".squiggly-error").first().waitFor();
  await code.goTo(9);
  await code.quickFix("Lower the shader for vc4");
  await code.notification(/Cannot change line/).waitFor();
  assert.equal(await code.notification(/-32803|resolve/).count(), 0);
});

test("the note about targets offers the picker", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.page.locator(".squiggly-info").first().waitFor();
  await code.command("Go to Next Problem (Error, Warning, Info)");
  await code.quickFix("Pick a target");
  await code.choice("etnaviv").waitFor();
});

test("Enter ends a line although completion is open", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.status("No target").waitFor();
  await code.goTo(37);
  await code.page.keyboard.press("Control+Enter");
  await code.page.keyboard.type("32x4 %33 = fadd %12, %");
  await code.page.locator(".suggest-widget.visible .monaco-list-row").first().waitFor();
  await code.page.keyboard.type("8");
  await code.page.locator(".suggest-widget.visible .focused .label-name", { hasText: /^%8$/ }).waitFor();
  await code.page.keyboard.press("Enter");
  await code.status("Ln 39,").waitFor();
  await code.line(/fadd\s%12,\s%8\s*$/).waitFor();
});

test("a hover gives a float vector's type, and signature help follows an index's name", async () => {
  const code = workbench();
  await code.open("types.nir");
  await code.goTo(8, 12);
  assert.match(await code.hover("32x4"), /32x4 · float/);
  await code.open("fog.nir");
  await code.goTo(11, 69);
  await code.command("Trigger Parameter Hints");
  await code.page.locator(".parameter-hints-widget .parameter.active", { hasText: "dest_type" }).waitFor();
});

test("a value that was set is marked, and a plain run is plain again", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Run Shader with Inputs…");
  await code.answer("Values to set", "depth=1.0,2.0");
  await code.line(/fexp2.*0\.5,\s0\.25/).waitFor();
  await code.line(/%2\s=.*\(set\)/).waitFor({ state: "attached" });
  await code.command("NIR: Run Shader with Inputs…");
  await code.answer("Values to set", "%2=nonsense");
  await code.notification("Cannot run").waitFor();
  await code.command("NIR: Run Shader");
  await code.line(/fexp2.*0\.5,\s0\.25/).waitFor({ state: "detached" });
  await code.line(/fexp2.*=>/).waitFor();
  await code.command("NIR: Hide Values");
  await code.line(/fexp2.*=>/).waitFor({ state: "detached" });
});

test("a run of an invalid shader says so", async () => {
  const code = workbench();
  await code.open("narrow.nir");
  await code.command("NIR: Run Shader");
  await code.notification(/invalid/).waitFor();
});

test("a counterexample names both files, marks its line and leads to it in each", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.command("NIR: Verify Against…");
  await code.pick("Browse…");
  await code.pick("unclamped.nir");
  await code.line(/fsat.*unclamped\.nir/).waitFor();
  await code.status("Ln 37,").waitFor();
  await code.page.locator('.view-overlays [class*="TextEditorDecorationType"]').waitFor();
  await code
    .notification(/in unclamped\.nir.*in fog\.nir/)
    .getByText("Show in unclamped.nir")
    .click();
  await code.tab("unclamped.nir").waitFor();
  await code.page.locator('.view-overlays [class*="TextEditorDecorationType"]').nth(1).waitFor();
});

test("the server can be restarted, and its log shown", async () => {
  const code = workbench();
  await code.open("fog.nir");
  const starting = code.page.locator(".panel .view-line", { hasText: "Starting" });
  await code.command("NIR: Show Server Log");
  await code.command("View: Clear Output");
  await starting.waitFor({ state: "detached" });
  await code.command("NIR: Restart Server");
  await starting.waitFor();
  await code.open("invalid.nir");
  await code.goTo(37);
  await code.page.locator(".squiggly-error").waitFor();
});
