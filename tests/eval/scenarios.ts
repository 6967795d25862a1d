import { globSync } from "tinyglobby";
import { packagePath } from "../../src/base/package.ts";

/** Every scenario, by id (`jobs/01-cafes`), which is its path without the ending. */
export async function loadScenarios() {
  const files = globSync("*/*.ts", { cwd: packagePath("tests/eval/scenarios") }).sort();
  return Promise.all(
    files.map(async (file) => {
      const id = file.replace(/\.ts$/, "");
      const loaded = await import(new URL(`scenarios/${file}`, import.meta.url).href);
      return { id, kind: id.split("/")[0], heldOut: false, ...loaded.default };
    }),
  );
}
