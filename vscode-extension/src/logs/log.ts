import type { Shader, Step } from "../protocol";
import type { Server } from "../server";

/** What the server has said of one log. A shader's passes are fetched when first wanted. */
export class Log {
  private readonly steps = new Map<number, Promise<Step[]>>();

  constructor(
    private readonly server: Server,
    readonly uri: string,
    readonly shaders: Shader[],
  ) {}

  shaderOf(dump: number): Shader | undefined {
    return this.shaders.find((shader) => shader.dumps.some((label) => label.dump === dump));
  }

  stepsOf({ id }: Shader): Promise<Step[]> {
    let steps = this.steps.get(id);
    if (!steps) {
      steps = this.server.request("nirls/shaderPasses", { log: this.uri, shader: id });
      steps.catch(() => this.steps.delete(id));
      this.steps.set(id, steps);
    }
    return steps;
  }
}
