// Makes a .vsix for this platform, for those named, or for `all`.
import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { bundleServer, WHEEL_TAGS } from "./server.mjs";

const LARGEST_VSIX = 90e6;

async function bundleScripts() {
  const common = { bundle: true, minify: true, metafile: true, outdir: "dist", logLevel: "warning" };
  const results = await Promise.all([
    build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    build({
      ...common,
      entryPoints: ["graph", "chart"].flatMap((page) => [`webview/${page}.ts`, `webview/${page}.css`]),
    }),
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

const here = `${process.platform}-${process.arch}`;
const platforms = process.argv.includes("all") ? Object.keys(WHEEL_TAGS) : process.argv.slice(2);
for (const platform of platforms.length ? platforms : [here]) {
  rmSync("dist", { recursive: true, force: true });
  collectLicences(await bundleScripts());
  cpSync("../examples", "dist/examples", { recursive: true });
  bundleServer("dist/server", platform);
  const packagePath = `nirls-${platform}.vsix`;
  await createVSIX({
    packagePath,
    target: platform,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  if (statSync(packagePath).size >= LARGEST_VSIX) throw new Error(`${packagePath} has outgrown 90 MB.`);
}
