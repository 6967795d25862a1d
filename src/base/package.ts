import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { codeOf, Problem } from "./problem.ts";

/** A path inside the installed package. `src/` and `dist/` lie at the same depth. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

/** The text of `prompts/<name>.md`. */
export function readPrompt(name: string): string {
  return readFileSync(packagePath(`prompts/${name}.md`), "utf8").trim();
}

/** What `scripts/build-views.ts` wrote under that name. */
export function readBuiltPage(name: string): Promise<string> {
  return readFile(packagePath(`dist/views/${name}.html`), "utf8").catch((error) => {
    if (codeOf(error) !== "ENOENT") throw error;
    const detail = "The views have not been built. Run `npm run build`.";
    throw new Problem("page_not_built", detail, { status: 503 });
  });
}

export const VERSION: string = JSON.parse(
  readFileSync(packagePath("package.json"), "utf8"),
).version;
