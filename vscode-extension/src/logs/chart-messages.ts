// What the chart's view and its webview say to each other.

export interface Chart {
  passes: string[];
  series: { name: string; values: number[] }[];
  selected: number;
}

export type FromChart = { kind: "ready" } | { kind: "open"; at: number };
