// Gathers the server and its dependencies, so that it needs nothing but a Python.
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const PYTHON = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
const OLDEST_MINOR = 11;

const glibc = (machine, ...minors) => minors.map((minor) => `manylinux_2_${minor}_${machine}`);

/** By VS Code's name for the platform. */
export const WHEEL_TAGS = {
  "linux-x64": glibc("x86_64", 17, 27, 28),
  "linux-arm64": glibc("aarch64", 17, 27, 28, 34, 38),
  "darwin-x64": ["macosx_13_0_x86_64"],
  "darwin-arm64": ["macosx_13_0_arm64"],
  "win32-x64": ["win_amd64"],
};

export function bundleServer(folder, platform) {
  if (!WHEEL_TAGS[platform])
    throw new Error(`${platform} is not one of ${Object.keys(WHEEL_TAGS).join(", ")}.`);
  const failure = install("..", folder, platform, OLDEST_MINOR);
  if (failure) throw new Error(failure);
  const release = numpyIn(folder);
  remove(folder, /^numpy[^/]*$/);
  bundleNumpy(folder, platform, release);
  cpSync("python", folder, { recursive: true });

  remove(folder, /(^|\/)(bin|direct_url\.json|__pycache__)$/); // these record paths of this machine
  remove(folder, /^z3\/include$|^numpy-[^/]+\/numpy\/.*(\btests|\binclude|\.pyi|\.a)$/);
  // z3's wheels hold the library under two names, and some hold Windows' too.
  if (platform.startsWith("darwin")) remove(folder, /^z3\/lib\/(.*\.dll|libz3\.[\d.]+\.dylib)$/);
  if (platform.startsWith("linux")) remove(folder, /^z3\/lib\/(.*\.dll|libz3\.so\.[\d.]+)$/);
}

/** A release's compiled files carry their Python's tag, so one folder serves every Python that it has wheels for. */
function bundleNumpy(folder, platform, release) {
  const scratch = join(folder, "scratch");
  for (let minor = OLDEST_MINOR; ; minor++) {
    if (install(`numpy==${release}`, scratch, platform, minor)) {
      const failure = install("numpy", scratch, platform, minor);
      if (failure?.includes("No matching distribution") && minor > OLDEST_MINOR) return;
      if (failure) throw new Error(failure);
    }
    release = numpyIn(scratch);
    cpSync(scratch, join(folder, `numpy-${release}`), { recursive: true });
    rmSync(scratch, { recursive: true });
    console.log(`NumPy ${release} for Python 3.${minor} on ${platform}`);
  }
}

/** Gives pip's complaint, if it fails. */
function install(requirement, folder, platform, minor) {
  const wheels = [`--python-version=3.${minor}`, ...WHEEL_TAGS[platform].map((tag) => `--platform=${tag}`)];
  const options = ["--only-binary=:all:", "--no-compile", "--quiet", "--disable-pip-version-check"];
  // A wheel's tag settles this for NumPy, and older pips would judge by the Python that runs them.
  if (requirement.startsWith("numpy")) options.push("--ignore-requires-python");
  const pip = spawnSync(PYTHON, [
    "-m",
    "pip",
    "install",
    ...wheels,
    ...options,
    "--target",
    folder,
    requirement,
  ]);
  return pip.status === 0 ? undefined : `${pip.error ?? pip.stderr}`;
}

function numpyIn(folder) {
  return readdirSync(folder)
    .join("\n")
    .match(/^numpy-(.+)\.dist-info$/m)[1];
}

function remove(folder, pattern) {
  for (const path of readdirSync(folder, { recursive: true })) {
    if (pattern.test(path.replaceAll("\\", "/")))
      rmSync(join(folder, path), { recursive: true, force: true });
  }
}
