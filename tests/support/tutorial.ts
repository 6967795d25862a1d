import { readFileSync } from "node:fs";
import { packagePath } from "../../src/base/package.ts";
import { ask } from "./browser.ts";

export const TUTORIAL = readFileSync(packagePath("docs/tutorial.md"), "utf8");

/** The tutorial's code blocks: `text` is sent in the chat, and `sh` is typed in a terminal. */
export const blocksOf = (language) =>
  [...TUTORIAL.matchAll(/^```(\w+)\n(.*?)\n```$/gms)].flatMap(([, kind, code]) =>
    kind === language ? code : [],
  );

/** The figure that the tutorial says to press. */
const FIGURE = TUTORIAL.match(/the figure should be \*\*(.+?)\*\*/)[1];

const SQL = `SELECT state, sum(tonnes) AS tonnes
FROM orchards GROUP BY state
ORDER BY tonnes DESC`;

/** Does in the page what the tutorial says, and calls `look(name)` where it has a picture. */
export async function followTutorial(page, model, look) {
  const panel = page.getByRole("region", { name: "Result" });
  const [, file] = TUTORIAL.match(/Drop \[`(.+?)`\]/);
  await page.locator("input[type=file]").first().setInputFiles(packagePath(file));
  await panel.getByText("Birch Hollow").waitFor();
  await look("file");

  const [join, colour, question] = blocksOf("text");
  await (await ask(page, join)).getByText("0 unmatched").waitFor();
  await page.getByRole("button", { name: "Close the result" }).click();
  await ask(page, colour);
  await look("map");

  model.script(
    { calls: [{ name: "query", arguments: { sql: SQL, title: "Tonnes by state" } }] },
    `{{Vermont | arg_max(state, tonnes) FROM rows_1}} grows the most: {{${FIGURE} | sum(tonnes) FROM orchards WHERE state = 'Vermont'}} tonnes. New York is next, with {{1,020 | tonnes FROM rows_1 WHERE state = 'New York'}} tonnes.`,
  );
  const turn = await ask(page, question);
  await turn.getByRole("button", { name: FIGURE, exact: true }).click();
  await panel.getByText("3 rows", { exact: true }).waitFor();
  await look("figure");
}
