// The chart's page: for each figure, a bar for each pass. The pass that added most stands out.
import type { Chart, FromChart } from "../src/logs/chart-messages";
import { svg } from "./svg";

const host = acquireVsCodeApi();
const send = (message: FromChart) => host.postMessage(message);

function drawSeries({ passes, selected }: Chart, name: string, values: number[]): Element[] {
  const growth = values.map((value, at) => value - (values[at - 1] ?? value));
  const [highest, steepest] = [Math.max(1, ...values), Math.max(...growth)];
  const culprit = steepest > 0 ? growth.indexOf(steepest) : -1;
  const bars = values.map((value, at) => {
    const label = `${passes[at]}: ${value} ${name}`;
    const classes = ["pass", at === selected && "selected", at === culprit && "steepest"];
    const bar = svg(
      "g",
      { class: classes.filter(Boolean).join(" "), role: "button", "aria-label": label },
      svg("title", {}, label),
      svg("rect", { class: "column", x: at, width: 1, height: highest }),
      svg("rect", { class: "bar", x: at + 0.08, y: highest - value, width: 0.84, height: value }),
    );
    bar.addEventListener("click", () => send({ kind: "open", at }));
    return bar;
  });
  const caption = document.createElement("p");
  caption.append(`${name}, up to ${Math.max(...values)}`);
  if (culprit >= 0) {
    caption.append(
      Object.assign(document.createElement("span"), { textContent: `+${steepest} in ${passes[culprit]}` }),
    );
  }
  caption.title = caption.lastChild?.textContent ?? "";
  return [
    caption,
    svg("svg", { viewBox: `0 0 ${values.length} ${highest}`, preserveAspectRatio: "none" }, ...bars),
  ];
}

window.addEventListener("message", ({ data }: MessageEvent<Chart>) => {
  document.body.replaceChildren(...data.series.flatMap(({ name, values }) => drawSeries(data, name, values)));
});
send({ kind: "ready" });
