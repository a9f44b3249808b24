// Finding the way in, and finding things as they were left, in real VS Code.
import { test } from "node:test";
import { fixture, useWorkbench } from "./workbench";

const [fog, passes] = [fixture("fog.nir"), fixture("passes.log")];
const workbench = useWorkbench({
  files: {
    "report.txt": `${"The driver printed:\n".repeat(3000)}${fog}`,
    "notes.md": `# A bug\n\n\`\`\`\n${fog}\`\`\`\n`,
    "expected.cpp": `const char *expected = R"(\n${fog})";\n`,
    "huge.log": `${`${"driver chatter ".repeat(40)}\n`.repeat(100_000)}${passes}`,
  },
});

test("a dump is recognised in a text file, and when a piece is pasted into a new one", async () => {
  const code = workbench();
  await code.open("report.txt");
  await code.status("Mesa NIR").waitFor();
  await code.command("File: New Untitled Text File");
  await code.status("Plain Text").waitFor();
  await code.paste(fog.split("\n").slice(9, 14).join("\n"));
  await code.status("No target").waitFor();
});

test("a dump in Markdown has a pointer", async () => {
  const code = workbench();
  await code.open("notes.md");
  await code.clickLens("as NIR", code.status("No target"));
});

test("an open log, and one too large to open, lead to the passes view", async () => {
  const code = workbench();
  await code.open("passes.log");
  await code.clickLens("Show the passes of 2 shaders", code.firstShaderOf("passes.log"));
  await code.page.keyboard.press("Control+Shift+E");
  await code.row("huge.log").click();
  await code.notification("too large").getByRole("button", { name: "Open in NIR Passes" }).click();
  await code.showsLog("huge.log");
});

test("the walkthrough leads to the guilty pass of the example log", async () => {
  const code = workbench();
  await code.command("NIR: Take the Tour");
  await code.page.getByRole("heading", { name: "Find the guilty pass" }).first().click();
  await code.page.getByRole("button", { name: "Find It" }).click();
  await code.tab("acme_fuse_ffma").waitFor();
  await code.showsLog("broken-tint.log");
});

test("a reload keeps an open diff, the chosen log and a file's language", async () => {
  const code = workbench();
  await code.open("expected.cpp");
  await code.command("NIR: Treat This File as NIR");
  await code.status("No target").waitFor();
  await code.openLog("passes.log");
  await code.expand("glow");
  await code.openPass("nir_opt_algebraic");
  await code.line("fneg").waitFor();
  await code.reload();
  await code.tab("nir_opt_algebraic · fragment glow · passes.log").waitFor();
  await code.line("fneg").waitFor();
  await code.showsLog("passes.log");
  await code.command("View: Close All Editors");
  await code.open("expected.cpp");
  await code.status("Mesa NIR").waitFor();
});
