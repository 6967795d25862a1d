// Installs and builds whatever is missing or out of date. Plain JavaScript: nothing is installed yet.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

function runIfStale(product, inputs, command) {
  if (inputs.every((input) => modified(input) <= modified(product))) return false;
  console.log(`> ${command}`);
  const { status } = spawnSync(command, { shell: true, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
  return true;
}

if (!process.argv.includes("--no-install")) {
  runIfStale(
    "node_modules/.package-lock.json",
    ["package-lock.json"],
    "npm ci --include=dev --ignore-scripts",
  );
}

const BUILT = "dist/.built";
const sources = [
  "package-lock.json",
  "vite.config.ts",
  "scripts/build-views.ts",
  ...filesIn("src"),
  ...filesIn("web"),
];
if (!process.argv.includes("--no-build") && runIfStale(BUILT, sources, "npm run build"))
  writeFileSync(BUILT, "");
