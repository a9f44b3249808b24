// Working on a pass log, in real VS Code.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { fixture, shader, useWorkbench, type Workbench } from "./workbench";

const passes = fixture("passes.log");
const workbench = useWorkbench({
  files: {
    "tint.log": readFileSync("../examples/broken-tint.log"),
    "empty.log": "",
    "own/nirls.toml": 'target = "mine"\n[targets.mine]\nextends = "vc4"\n',
    "own/driver.log": `MESA: compiling\nNIR (final form):\n${fixture("fog.nir")}Native code:\n  mov r0, r1\n`,
    "pinned/nirls.toml": 'mesa = "22.3"\n',
    "pinned/newer.log": shader("nir_opt_dce\n", "32 %0 = undefined", "32 %1 = @ddx (%0)"),
    "packed.log.gz": gzipSync(passes),
    // More than VS Code would hand to an extension.
    "huge.log": `${`${"driver chatter ".repeat(40)}\n`.repeat(100_000)}${passes}`,
  },
});

async function openFragmentShader(file: string): Promise<Workbench> {
  const code = workbench();
  await code.openLog(file);
  await code.expand("glow");
  return code;
}

test("a log too large for an editor lists its shaders and passes", async () => {
  const code = await openFragmentShader("huge.log");
  await code.row(/quad.*2 dumps/).waitFor();
  await code.row(/nir_copy_prop\s*9 \(−1\)/).waitFor();
  await code
    .row(/^nir_opt_shrink_vectors/)
    .locator(".codicon-error")
    .waitFor();
  assert.equal(await code.page.locator(".sidebar [aria-level='2'] .codicon-error").count(), 1);
});

test("an mda archive opens as a log", async () => {
  const code = workbench();
  code.write("x.mda/mesa.txt", "Mesa 26.1");
  code.write("x.mda/FS/NIR16/000-first", fixture("fog.nir"));
  code.write("x.mda/FS/NIR16/001-nir_opt_sat", fixture("fog.nir").replace("fsat", "fabs"));
  execFileSync("tar", ["--sort=name", "-cf", "x.mda.tar", "x.mda"], { cwd: code.folder });
  await code.page.keyboard.press("Control+Shift+E");
  await code.row("x.mda.tar").click();
  await code.notification("is an archive").getByRole("button", { name: "Open in NIR Passes" }).click();
  await code.openPass("nir_opt_sat");
  await code.tab("nir_opt_sat · fragment fog FS/NIR16").waitFor();
  await code.line("fabs").waitFor();
});

test("a pass opens as a diff without renumbering noise, and keys step on", async () => {
  const code = await openFragmentShader("packed.log.gz");
  await code.openPass("nir_opt_algebraic");
  await code.tab("nir_opt_algebraic · fragment glow").waitFor();
  await code.page.locator(".modified .line-insert").nth(1).waitFor();
  assert.equal(await code.page.locator(".modified .line-insert").count(), 2);

  await code.page.keyboard.press("Alt+]");
  await code.page.keyboard.press("Alt+]");
  await code.tab("nir_opt_shrink_vectors").waitFor();
  await code.page.locator(".modified .squiggly-error").first().waitFor();
  await code.page.keyboard.press("Alt+[");
  await code.tab("nir_opt_algebraic_late").waitFor();
});

test("passes can be searched, and those with no real change hidden", async () => {
  const code = await openFragmentShader("passes.log");
  await code.row("nir_index_ssa_defs").waitFor();
  await code.command("NIR: Hide Passes with No Real Change");
  await code.row("nir_index_ssa_defs").waitFor({ state: "detached" });
  await code.command("NIR: Search Shaders and Passes…");
  await code.answer("Parts of", "dce");
  await code.row("glow").waitFor({ state: "detached" });
  await code.row("quad").waitFor();
  await code.page.getByRole("button", { name: "Clear the Search" }).click();
  await code.row("glow").waitFor();
  await code.command("NIR: Show Passes with No Real Change");
});

test("shaders of one name are told apart, and searched, by hash and number", async () => {
  const code = workbench();
  await code.openLog("tint.log");
  await code.row(/#2 fragment GLSL3.*5e6f7a8b · 8 instructions/).waitFor();
  for (const [search, gone] of [
    ["5e6f", "vertex"],
    ["#1", "fragment"],
  ] as const) {
    await code.command("NIR: Search Shaders and Passes…");
    await code.answer("Parts of", search);
    await code.row(gone).waitFor({ state: "detached" });
  }
  await code.row("vertex").waitFor();
});

test("a collapsed shader shows that a pass made it invalid", async () => {
  const code = workbench();
  code.write("collapsed.log", passes);
  await code.openLog("collapsed.log");
  await code
    .row(/glow.*invalid after nir_opt_shrink_vectors/)
    .locator(".codicon-error")
    .waitFor();
});

test("an instruction leads to its pass through changes of its operands, and has a history", async () => {
  const code = workbench();
  await code.open("tint.log");
  await code.goTo(88, 17); // an fmul, whose operand nir_copy_prop replaced
  await code.command("NIR: Which Pass Introduced This?");
  await code.notification("already in the shader's first dump").getByText("Show Its History").click();
  await code.pick("nir_copy_prop");
  await code.tab("nir_copy_prop · fragment GLSL3 5e6f7a8b").waitFor();
  await code.page.keyboard.press("Alt+]");
  await code.line("fneg").getByText("fneg").click();
  await code.command("NIR: Which Pass Introduced This?");
  await code.notification("nir_opt_algebraic introduced").waitFor();
});

test("a dump of a driver's log keeps its own target, and is diagnosed, hovered and lowered", async () => {
  const code = workbench();
  await code.command("NIR: Open Log…");
  await code.pick("own");
  await code.pick("driver.log");
  await code.openPass("NIR (final form)");
  await code.status("mine").waitFor();
  await code.page.locator(".squiggly-error").first().waitFor();
  await code.line("fexp2").getByText("fexp2").click();
  assert.match(await code.hover("float"), /fexp2/);
  await code.command("NIR: Preview Pass…");
  await code.pick("all for mine");
  await code.page.getByRole("button", { name: "Apply This Pass" }).click();
  await code.tab("Untitled-1").waitFor();
  await code.line(/fexp2\s%\d+\.y/).waitFor();
});

test("a dump of a log keeps the log's Mesa release", async () => {
  const code = workbench();
  await code.command("NIR: Open Log…");
  await code.pick("pinned");
  await code.pick("newer.log");
  await code.openPass("nir_opt_dce");
  await code.line("ddx").getByText("ddx").click();
  assert.match(await code.hover("22.3"), /ddx/);
});

test("an open diff follows its pass when the log is written again, or says that it is gone", async () => {
  const code = workbench();
  code.write("rerun.log", passes);
  await openFragmentShader("rerun.log");
  await code.openPass("nir_copy_prop");
  await code.line("0.500000").first().waitFor();

  const tint = readFileSync("../examples/broken-tint.log", "utf8");
  code.write(
    "rerun.log",
    tint + passes.replaceAll("0x3f000000", "0x40000000").replaceAll("0.500000", "2.000000"),
  );
  await code.line("2.000000").first().waitFor();
  await code.tab("nir_copy_prop · fragment glow").waitFor();
  await code.row("#3 fragment glow").waitFor();

  code.write("rerun.log", tint);
  await code.line(/no\slonger\shas/).waitFor();
  rmSync(join(code.folder, "rerun.log"));
  await code.line(/no\slonger\sexists/).waitFor();
  await code.page.locator(".sidebar .message", { hasText: "no longer exists" }).waitFor();
});

test("a diff that was scrolled down shows that its log is gone", async () => {
  const code = workbench();
  const above = Array.from({ length: 200 }, (_, at) => `32 %${at} = undefined`);
  const dump = (pass: string, op: string) => shader(`${pass}\n`, ...above, `32 %200 = ${op} %0`);
  code.write("scrolled.log", dump("glsl_to_nir", "fneg") + dump("nir_opt_sat", "fsat"));
  await code.openLog("scrolled.log");
  await code.openPass("nir_opt_sat");
  await code.line("fsat").waitFor();
  rmSync(join(code.folder, "scrolled.log"));
  await code.line(/no\slonger\sexists/).waitFor();
});

test("the view stays on the log that was chosen, until the editor moves to another", async () => {
  const code = workbench();
  await code.open("passes.log");
  await code.status("No target").waitFor();
  await code.openLog("tint.log");
  await code.expand("fragment");
  await code.row("acme_fuse_ffma").waitFor();
  await code.line("fsub").first().getByText("fsub").click();
  await code.hover("fsub");
  await code.showsLog("tint.log");

  await code.open("fog.nir");
  await code.page.getByRole("tab", { name: "NIR Passes" }).click();
  await code.showsLog("fog.nir");

  await code.open("empty.log");
  await code.page.getByRole("tab", { name: "NIR Passes" }).click();
  code.write("empty.log", passes);
  await code.showsLog("empty.log");
});

test("a dump's error is listed once, with its log open or not", async () => {
  const code = await openFragmentShader("passes.log");
  const errors = code.page.locator(".markers-panel .monaco-list-row .codicon-error");
  await code.row(/^nir_opt_shrink_vectors/).dblclick();
  await code.command("View: Keep Editor");
  await code.command("Problems: Focus on Problems View");
  await errors.first().waitFor();
  assert.equal(await errors.count(), 1);
  await code.open("passes.log");
  await code.page
    .locator(".markers-panel .monaco-list-row", { hasText: /^passes\.log/ })
    .first()
    .waitFor();
  await errors.nth(1).waitFor({ state: "detached" });
  await code.page.locator(".tab", { hasText: "nir_opt_shrink_vectors" }).click();
  await code.page.locator('.modified .view-line [class*="TextEditorDecorationType"]').first().waitFor();
  await code.command("View: Toggle Panel Visibility");
});

test("a dump can be verified against another dump of its log", async () => {
  const code = workbench();
  await code.openLog("tint.log");
  await code.expand("fragment");
  await code.openPass("acme_fuse_ffma");
  await code.line("ffma").click();
  await code.command("NIR: Verify Against…");
  await code.pick("tint.log");
  await code.pick("nir_opt_algebraic");
  await code.notification(/Different.*nir_opt_algebraic/).waitFor();
});

test("a lens opens a pass's diff, and keys step on from there and after a click", async () => {
  const code = workbench();
  await code.open("passes.log");
  await code.goTo(40);
  await code.clickLens(/nir_copy_prop.*-1/, code.tab("nir_copy_prop · fragment glow · passes.log"));
  await code.page.locator(".modified .monaco-editor.focused").waitFor();
  for (const pass of ["nir_index_ssa_defs", "nir_opt_algebraic ·"]) {
    await code.page.keyboard.press("Alt+]");
    await code.tab(pass).waitFor();
  }
  await code.line("fneg").click();
  for (const pass of ["nir_index_ssa_defs", "nir_copy_prop", "glsl_to_nir"]) {
    await code.page.keyboard.press("Alt+[");
    await code.tab(pass).waitFor();
    await code.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }
});
