import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A path inside the installed package. `src/` and `dist/` lie at the same depth. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

/** The text of `prompts/<name>.md`. */
export function readPrompt(name: string): string {
  return readFileSync(packagePath(`prompts/${name}.md`), "utf8").trim();
}

export const VERSION: string = JSON.parse(
  readFileSync(packagePath("package.json"), "utf8"),
).version;
