// The graph's page: it shows what the panel sends, zooms, and reports clicks.
import type { FromWebview, ToWebview } from "../src/graph/messages";
import type { ControlFlow } from "../src/protocol";
import { drawGraph } from "./drawing";

const WIDTHS = { least: 200, most: 720 };
const ZOOMS = { least: 0.15, most: 3 };

const host = acquireVsCodeApi();
const send = (message: FromWebview) => host.postMessage(message);

let shown: { graph: ControlFlow; cursorLine: number } | undefined;
let drawn: { of: string; picture: SVGSVGElement } | undefined;
let zoom = 1;

function receive(message: ToWebview): void {
  if ("graph" in message) {
    shown = message;
    draw();
    markCursor();
  } else {
    shown = drawn = undefined;
    document.body.replaceChildren(
      Object.assign(document.createElement("p"), { textContent: message.notice }),
    );
  }
}

function draw(): void {
  if (!shown) return;
  const width = clamp(document.body.clientWidth, WIDTHS);
  const of = JSON.stringify([shown.graph, width]);
  if (of !== drawn?.of) {
    drawn = { of, picture: drawGraph(shown.graph, width) };
    document.body.replaceChildren(drawn.picture);
  }
  scale(drawn.picture);
}

function scale(picture: SVGSVGElement): void {
  picture.style.width = `${picture.viewBox.baseVal.width * zoom}px`;
}

function markCursor(): void {
  const at = shown?.cursorLine ?? -1;
  const block = shown?.graph.blocks.find(({ line, endLine }) => line <= at && at <= endLine);
  const [earlier, element] = [".current", `[data-line="${block?.line}"]`].map((each) =>
    document.querySelector(each),
  );
  if (element === earlier) return;
  earlier?.classList.remove("current");
  element?.classList.add("current");
  if (element && !isInView(element)) element.scrollIntoView({ block: "center" });
}

function isInView(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= window.innerHeight;
}

function jump({ target }: Event): void {
  const line = (target as Element).closest<SVGElement>(".block")?.dataset.line;
  if (line) send({ kind: "jump", line: Number(line) });
}

/** What is under the pointer stays there. */
function zoomOnPinch(event: WheelEvent): void {
  if (!drawn || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  const before = drawn.picture.getBoundingClientRect();
  zoom = clamp(zoom * Math.exp(-event.deltaY / 500), ZOOMS);
  scale(drawn.picture);
  const after = drawn.picture.getBoundingClientRect();
  const ratio = after.width / before.width;
  window.scrollBy(
    after.left + (event.clientX - before.left) * ratio - event.clientX,
    after.top + (event.clientY - before.top) * ratio - event.clientY,
  );
}

function clamp(value: number, { least, most }: { least: number; most: number }): number {
  return Math.min(most, Math.max(least, value));
}

window.addEventListener("message", (event: MessageEvent<ToWebview>) => receive(event.data));
window.addEventListener("resize", () => {
  draw();
  markCursor();
});
window.addEventListener("wheel", zoomOnPinch, { passive: false });
document.body.addEventListener("click", jump);
document.body.addEventListener("keydown", (event) => event.key === "Enter" && jump(event));
send({ kind: "ready" });
