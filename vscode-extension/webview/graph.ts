// The graph's page: it shows what the panel sends, zooms, and reports clicks.
import type { FromWebview, ToWebview } from "../src/graph/messages";
import { drawGraph } from "./drawing";

const SMALLEST_READABLE_ZOOM = 0.7;

const host = acquireVsCodeApi();
const send = (message: FromWebview) => host.postMessage(message);

let drawn: { json: string; picture: SVGSVGElement } | undefined;
/** Until the user zooms, the picture fits the panel's width. */
let chosenZoom: number | undefined;

function applyZoom(factor?: number): void {
  if (!drawn) return;
  const { width } = drawn.picture.viewBox.baseVal;
  const fit = Math.min(1, Math.max(SMALLEST_READABLE_ZOOM, document.body.clientWidth / width));
  if (factor) chosenZoom = Math.min(3, Math.max(0.05, (chosenZoom ?? fit) * factor));
  drawn.picture.style.width = `${width * (chosenZoom ?? fit)}px`;
}

function show({ graph, cursorLine }: ToWebview): void {
  const json = JSON.stringify(graph);
  if (json !== drawn?.json) {
    drawn = { json, picture: drawGraph(graph) };
    document.body.replaceChildren(drawn.picture);
    applyZoom();
  }
  const current = graph.blocks.find(({ line, endLine }) => line <= cursorLine && cursorLine <= endLine);
  const element = current && document.querySelector(`[data-line="${current.line}"]`);
  document.querySelector(".current")?.classList.remove("current");
  element?.classList.add("current");
  if (element && !isInView(element)) element.scrollIntoView({ block: "center", inline: "center" });
}

function isInView(element: Element): boolean {
  const { top, left, bottom, right } = element.getBoundingClientRect();
  return top >= 0 && left >= 0 && bottom <= window.innerHeight && right <= window.innerWidth;
}

function jump({ target }: Event): void {
  const line = (target as Element).closest<SVGElement>(".block")?.dataset.line;
  if (line) send({ kind: "jump", line: Number(line) });
}

function zoomOnPinch(event: WheelEvent): void {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  applyZoom(Math.exp(-event.deltaY / 500));
}

window.addEventListener("message", (event: MessageEvent<ToWebview>) => show(event.data));
window.addEventListener("resize", () => applyZoom());
window.addEventListener("wheel", zoomOnPinch, { passive: false });
document.body.addEventListener("click", jump);
document.body.addEventListener("keydown", (event) => event.key === "Enter" && jump(event));
send({ kind: "ready" });
