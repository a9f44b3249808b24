// What the graph's panel and its webview say to each other.
import type { ControlFlow } from "../protocol";

export interface ToWebview {
  graph: ControlFlow;
  cursorLine: number;
}

export type FromWebview = { kind: "ready" } | { kind: "jump"; line: number };
