// Working on a pass log, in real VS Code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { fixture, useWorkbench, type Workbench } from "./workbench";

const passes = fixture("passes.log");
const workbench = useWorkbench({
  files: {
    "packed.log.gz": gzipSync(passes),
    // More than VS Code would hand to an extension.
    "huge.log": `${`${"driver chatter ".repeat(40)}\n`.repeat(100_000)}${passes}`,
  },
});

async function openFragmentShader(file: string): Promise<Workbench> {
  const code = workbench();
  await code.command("NIR: Open Log…");
  await code.pick(file);
  await code.page.getByRole("treeitem", { name: `Shader 1 of ${file}` }).waitFor();
  await code.expand("glow");
  return code;
}

test("a log too large for an editor lists its shaders and passes", async () => {
  const code = await openFragmentShader("huge.log");
  await code.row(/quad.*2 dumps/).waitFor();
  await code.row(/nir_copy_prop\s*9 \(−1\)/).waitFor();
  await code.row("nir_opt_shrink_vectors").locator(".codicon-error").waitFor();
  assert.equal(await code.page.locator(".sidebar .codicon-error").count(), 1);
});

test("a pass opens as a diff without renumbering noise, and keys step on", async () => {
  const code = await openFragmentShader("packed.log.gz");
  await code.row("nir_opt_algebraic").first().click();
  await code.tab("nir_opt_algebraic (").waitFor();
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
});

test("a dump is a document with a hover, and an instruction leads to its pass", async () => {
  const code = await openFragmentShader("huge.log");
  await code.row("nir_opt_algebraic_late").hover();
  await code.row("nir_opt_algebraic_late").getByRole("button", { name: "Open Dump" }).click();
  await code.line("fneg").getByText("fneg").click();
  assert.match(await code.hover("fneg"), /float/);
  await code.command("NIR: Which Pass Introduced This?");
  await code.notification("nir_opt_algebraic introduced").waitFor();
  await code.tab("nir_opt_algebraic (").waitFor();
});

test("in an open log, a lens names the pass and opens its diff", async () => {
  const code = workbench();
  await code.open("passes.log");
  await code.goTo(40);
  await code.page.locator(".codelens-decoration a", { hasText: /nir_copy_prop.*-1/ }).click();
  await code.tab("nir_copy_prop (").waitFor();
});
