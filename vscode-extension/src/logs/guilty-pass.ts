// "Find the Guilty Pass": has each pass judged, marks the view, and opens the first wrong one.
import * as vscode from "vscode";
import { command } from "../commands";
import { fileName } from "../language";
import { count, notify } from "../messages";
import { withProgress } from "../progress";
import type { Shader } from "../protocol";
import type { Server } from "../server";
import { passName } from "./documents";
import type { Log } from "./log";
import type { Navigation } from "./navigation";
import type { Row } from "./tree";
import type { PassesView } from "./view";

export function registerGuiltyPass(
  server: Server,
  view: PassesView,
  navigation: Navigation,
): vscode.Disposable[] {
  async function find(where?: vscode.Uri | Row): Promise<void> {
    const row = where instanceof vscode.Uri ? undefined : where;
    const log = row?.log ?? (await view.open(where instanceof vscode.Uri ? where : view.logInSight()));
    if (!log) return;
    const shaders = (row ? [row.shader] : log.shaders).filter(({ dumps }) => dumps.length > 1);
    if (shaders.length === 0) {
      throw new Error(
        `There is only one dump of each shader. Make ${fileName(log.uri)} with NIR_DEBUG=print.`,
      );
    }
    const judged = await judge(log, shaders);
    const stopped =
      judged < shaders.length ? `Stopped with ${judged} of ${count(shaders.length, "shader")} judged. ` : "";
    await conclude(log, shaders.slice(0, judged), stopped);
  }

  /** Shader by shader, so that a cancel keeps the verdicts so far. Gives how many were done. */
  async function judge(log: Log, shaders: Shader[]): Promise<number> {
    const total = shaders.reduce((sum, { dumps }) => sum + dumps.length, 0);
    let [judged, done] = [0, 0];
    await withProgress(`Judging the passes of ${fileName(log.uri)}`, async ({ cancellation, onProgress }) => {
      for (const { key, dumps } of shaders) {
        const watch = {
          cancellation,
          onProgress: (part: number) => onProgress((done + part * dumps.length) / total),
        };
        if (!dumps.some((each) => log.judgements.has(each.key))) {
          const judgements = await server.request("nirls/judgePasses", { log: log.uri, shader: key }, watch);
          for (const each of judgements) log.judgements.set(each.key, each);
          view.setFilter({});
        }
        judged += 1;
        done += dumps.length;
        watch.onProgress(0);
      }
    }).catch((error) => {
      if (!(error instanceof vscode.CancellationError)) throw error;
    });
    return judged;
  }

  async function conclude(log: Log, shaders: Shader[], preamble: string): Promise<void> {
    const judgements = shaders.flatMap(({ dumps }) =>
      dumps.flatMap(({ key }) => log.judgements.get(key) ?? []),
    );
    if (judgements.length === 0) return notify(preamble);
    const withVerdict = (word: string) => judgements.filter(({ verdict }) => verdict === word);
    const found = ["proved", "tested", "wrong", "unjudged"].filter((word) => withVerdict(word).length);
    const tally = `Passes: ${found.map((word) => `${withVerdict(word).length} ${word}`).join(", ")}.`;
    const buttons: Record<string, () => void> = {};
    if (withVerdict("wrong").length > 1)
      buttons["List the Wrong"] = () => view.setFilter({ search: "wrong" });
    if (found.includes("unjudged"))
      buttons["List the Unjudged"] = () => view.setFilter({ search: "unjudged" });
    buttons.Close = () => {};

    const [wrong] = withVerdict("wrong");
    const invalid = shaders.map(({ id }) => log.summaries.get(id)?.invalid).find(Boolean);
    const suspect = judgements.find(({ suspect }) => suspect);
    const culprit = wrong ?? invalid ?? suspect;
    if (!culprit) return notify(`${preamble}No pass was found wrong. ${tally}`, buttons);
    await navigation.goTo({ log: log.uri, dump: culprit.key });
    const [pass, shader] = [passName(culprit), log.find(culprit.key).shader.key];
    const finding = wrong
      ? `${pass} changed what ${shader} computes: ${wrong.summary}.`
      : invalid
        ? `${shader} is invalid after ${pass}.`
        : `No pass was found wrong, but a result of ${shader} changed in ${pass}: ${suspect?.summary}.`;
    notify(`${preamble}${finding} ${tally}`, buttons, "Warning");
  }

  // A view's title bar hands its command the focused row, which must not narrow the search.
  return [command("findGuiltyPass", find), command("judgeLog", () => find())];
}
