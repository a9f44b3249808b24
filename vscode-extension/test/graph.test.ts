// The control-flow graph, in real VS Code.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { shader, useWorkbench, type Workbench } from "./workbench";

const branch = (n: number) => [
  "if %0 {",
  `block b${n}:`,
  "} else {",
  `block b${n + 1}:`,
  "}",
  `block b${n + 2}:`,
];
const branches = Array.from({ length: 1000 }, (_, at) => branch(3 * at + 1)).flat();
const workbench = useWorkbench({
  files: {
    "long.nir": shader("", "1 %0 = undefined", ...branches),
    "spin.nir": shader("", "loop {", "block b1:", "}", "block b2:"),
    "nothing.nir": "// no dump yet\n",
  },
});

async function graphOf(file: string): Promise<Workbench> {
  const code = workbench();
  await code.open(file);
  await code.command("NIR: Show Control-Flow Graph");
  return code;
}

async function boxOf(element: Locator) {
  const box = await element.boundingBox();
  assert(box);
  return box;
}

test("the graph fits its panel at full size, jumps to a block, and follows the cursor", async () => {
  const code = await graphOf("fog.nir");
  await code.webview.getByRole("button", { name: "b4" }).click();
  await code.status("Ln 31, Col 1").waitFor();
  const [picture, panel] = [
    await boxOf(code.webview.locator("svg")),
    await boxOf(code.page.locator("iframe.webview")),
  ];
  assert(picture.width <= panel.width);
  assert.equal(await code.webview.locator(".edge.back").count(), 1);
  assert((await boxOf(code.webview.locator(".name").first())).height >= 12);
  await code.clickUntil(code.line(/%8\s=\sphi/), code.webview.locator('.current[aria-label="b1"]'));
});

test("3,000 blocks are drawn, and zooming keeps the one under the pointer", async () => {
  const code = await graphOf("long.nir");
  await code.goTo(3006);
  const block = code.webview.locator('.current[aria-label="b1500"]');
  await block.hover();
  const before = await boxOf(block);
  await code.page.keyboard.down("Control");
  await code.page.mouse.wheel(0, 300);
  await code.page.keyboard.up("Control");
  let after = before;
  while (after.height === before.height) after = await boxOf(block);
  assert(Math.abs(after.y + after.height / 2 - before.y - before.height / 2) < 10);
});

test("a loop of one block is drawn as a loop, and a file without a function leaves no old graph", async () => {
  const code = await graphOf("spin.nir");
  const loop = await boxOf(code.webview.locator(".edge.back"));
  assert(loop.width > 8 && loop.height > 8);
  await code.open("nothing.nir");
  await code.webview.getByText("holds no NIR dump").waitFor();
});
