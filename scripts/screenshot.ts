// Makes docs/screenshot.png. The tools, the data and the tracing are real; the model is a script
// that makes two calls and words its answer from their result.
import sharp from "sharp";
import { packagePath } from "../src/base/package.ts";
import { startApp } from "../tests/support/app.ts";
import { ask, startBrowser } from "../tests/support/browser.ts";
import { drawnView } from "../tests/support/map.ts";
import { startScriptedModel } from "../tests/support/scripted-model.ts";

const QUESTION = "Which African countries are the most densely populated?";
const SQL = `SELECT name, round(1e6 * population_estimate
    / area_m2(geometry)) AS people_per_km2,
  population_estimate, geometry
FROM natural_earth_countries
WHERE continent = 'Africa' ORDER BY 2 DESC`;

interface Country {
  name: string;
  people_per_km2: number;
}

function answerFrom(countries: Country[]): string {
  const [first, ...next] = countries.slice(0, 3).map(({ name, people_per_km2 }) => ({
    name,
    density: `{{${people_per_km2} | people_per_km2 FROM rows_1 WHERE name = '${name}'}}`,
  }));
  const others = next.map(({ name, density }) => `${name} (${density})`);
  return [
    `{{${first?.name} | arg_max(name, people_per_km2) FROM rows_1}} is the densest, with ${first?.density} people per km², ahead of ${others.join(" and ")}.`,
    `I divided population by area for all {{${countries.length} | count(*) FROM rows_1}} countries and territories. The populations are Natural Earth's, and old: add a file of newer ones to bring the map up to date.`,
  ].join("\n\n");
}

const [browser, model] = await Promise.all([startBrowser(), startScriptedModel()]);
const app = await startApp({ ...model.env, PROVIDER_MODEL: "openai:scripted model" });
try {
  const page = await browser.open(app.url, { deviceScaleFactor: 1.5 });
  const thread = () => app.thread(page.url().split("/t/")[1]);
  const style = { color_by: "people_per_km2", breaks: [10, 25, 50, 100, 200], palette: "greens" };
  model.script(
    { calls: [{ name: "query", arguments: { sql: SQL, title: "Population density" } }] },
    { calls: [{ name: "show_layer", arguments: { layer: "@state:rows", ...style } }] },
  );
  // It is told that a country has no population, and keeps its answer.
  model.respondWith(async () => {
    await page.waitForURL("**/t/*");
    return answerFrom(await thread().rows("rows_1"));
  });
  const turn = await ask(page, QUESTION);
  await turn.locator(".claim").getByText(/^\d+/).first().click();
  await turn.getByRole("button", { name: /on the map$/ }).click();
  await page.getByRole("row").nth(1).waitFor();
  await page.mouse.click(200, 650);
  await drawnView(page);
  const shot = sharp(await page.screenshot()).png({ palette: true, effort: 10 });
  await shot.toFile(packagePath("docs/screenshot.png"));
  await browser.closePages();
} finally {
  await Promise.all([browser.close(), app.close(), model.close()]);
}
