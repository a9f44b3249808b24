// Fills dist/ with all that the .vsix runs: the client, the graph's webview and the server.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");

async function bundleScripts() {
  const common = { bundle: true, minify: true, metafile: true, outdir: "dist", logLevel: "warning" };
  const results = await Promise.all([
    build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    build({ ...common, entryPoints: ["webview/graph.ts", "webview/graph.css"] }),
  ]);
  return results.flatMap((result) => Object.keys(result.metafile.inputs));
}

/** Bundling drops the packages' licence files, which have to travel with their code. */
function collectLicences(inputs) {
  const packages = new Set(
    inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
  );
  const notices = [...packages].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `${folder}\n\n${readFileSync(join(folder, name), "utf8")}`),
  );
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n\n"));
  copyFileSync("../LICENSE", "dist/LICENSE.txt");
}

function bundleServer(folder) {
  // pip refuses a compiled wheel under these flags, so the result runs on any platform.
  const pure = ["--only-binary=:all:", "--platform=any", "--implementation=py", "--python-version=3.11"];
  const quiet = ["--quiet", "--disable-pip-version-check"];
  execFileSync(
    python,
    ["-m", "pip", "install", ...pure, ...quiet, "--no-compile", "--target", folder, ".."],
    {
      stdio: "inherit",
    },
  );
  // These two record paths of the machine that built them.
  rmSync(join(folder, "bin"), { recursive: true, force: true });
  for (const name of readdirSync(folder).filter((name) => name.endsWith(".dist-info"))) {
    rmSync(join(folder, name, "direct_url.json"), { force: true });
  }
}

rmSync("dist", { recursive: true, force: true });
collectLicences(await bundleScripts());
bundleServer("dist/server");
