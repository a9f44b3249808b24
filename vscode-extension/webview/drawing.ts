// Draws a function's blocks and edges.
import type { ControlFlow } from "../src/protocol";
import { type Box, layOut, PADDING, ROW_HEIGHT, type Route, TITLE_HEIGHT } from "./layout";
import { svg } from "./svg";

const ARROW = {
  id: "arrow",
  viewBox: "0 0 8 8",
  refX: 8,
  refY: 4,
  markerWidth: 5,
  markerHeight: 5,
  orient: "auto",
};

export function drawGraph(graph: ControlFlow, width: number): SVGSVGElement {
  const { boxes, routes, height } = layOut(graph, width);
  const columnWidth = measureColumn();
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    svg("marker", ARROW, svg("path", { d: "M0 0L8 4L0 8z" })),
  );
  for (const route of routes) picture.append(drawEdge(route));
  for (const box of boxes) picture.append(drawBlock(box, columnWidth));
  return picture;
}

function measureColumn(): number {
  const context = new OffscreenCanvas(0, 0).getContext("2d") as OffscreenCanvasRenderingContext2D;
  const { fontSize, fontFamily } = getComputedStyle(document.body);
  context.font = `${fontSize} ${fontFamily}`;
  return context.measureText("0").width;
}

function drawBlock({ block, rows, x, y, width, height }: Box, columnWidth: number): SVGElement {
  const columns = Math.floor((width - 2 * PADDING) / columnWidth);
  const fitted = (row: string) => (row.length > columns ? `${row.slice(0, columns - 1)}…` : row);
  return svg(
    "g",
    {
      class: "block",
      transform: `translate(${x} ${y})`,
      role: "button",
      tabindex: 0,
      "aria-label": block.name,
      "data-line": block.line,
    },
    svg("title", {}, block.instructions.join("\n")),
    svg("rect", { class: "body", width, height, rx: 4 }),
    svg("rect", { class: "band", width, height: TITLE_HEIGHT, rx: 4 }),
    svg("text", { class: "name", x: PADDING, y: 15 }, block.name),
    ...rows.map((row, index) =>
      svg("text", { x: PADDING, y: TITLE_HEIGHT + (index + 1) * ROW_HEIGHT }, fitted(row)),
    ),
  );
}

/** A branch's label stands in the gap below the block that it leaves. */
function drawEdge({ kind, points }: Route): SVGElement {
  const [[x, y] = [0, 0]] = points;
  const place = points.length === 2 ? { x: x + PADDING, y: y + 15 } : { x: x - 4 * PADDING, y: y + 20 };
  return svg(
    "g",
    { class: `edge ${kind}` },
    svg("polyline", { points: points.join(" "), "marker-end": "url(#arrow)" }),
    ...(kind === "then" || kind === "else" ? [svg("text", place, kind)] : []),
  );
}
