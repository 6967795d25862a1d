// Installs the package outside the checkout, from `npm pack` and from git, and runs the main job in each.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../src/base/package.ts";
import { MUSEUM, placesFixture } from "../tests/support/places-fixture.ts";
import { startProcess } from "../tests/support/process.ts";
import { startScriptedModel } from "../tests/support/scripted-model.ts";
import { isolatedSettings } from "../tests/support/settings.ts";

const checkout = packagePath("");
const run = (cwd: string, program: string, ...args: string[]): string =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

function pack(folder: string): string {
  const output = run(checkout, "npm", "pack", "--silent", "--pack-destination", folder);
  return join(folder, output.trim().split("\n").at(-1) ?? "");
}

async function checkInstall(label: string, source: (folder: string) => string): Promise<void> {
  const [settings, model] = await Promise.all([isolatedSettings("embedded"), startScriptedModel()]);
  const folder: string = settings.env.DATA_DIR;
  writeFileSync(join(folder, "package.json"), "{}");
  run(folder, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", source(folder));
  run(
    folder,
    "node",
    "--input-type=module",
    "-e",
    'import "plumbline"; import "plumbline/geoui/worldview"',
  );

  const env = { ...settings.env, ...model.env, OVERTURE_PLACES: await placesFixture() };
  const server = await startProcess(env, {
    command: [join(folder, "node_modules/.bin/plumbline")],
  });
  try {
    const calls = [
      { name: "get_place", arguments: { place_name: MUSEUM.name } },
      { name: "get_search_area", arguments: { place: "@state:place" } },
      { name: "places_within_area", arguments: { category: "cafe", area: "@state:search_area" } },
    ];
    model.script({ calls }, "There are {{14 | count(*) FROM places_1}} cafes.");
    const thread = server.thread();
    assert.equal(
      (await thread.ask(`Cafes within 250 m of the ${MUSEUM.name}`)).answer,
      "There are 14 cafes.",
    );
    assert.equal((await thread.rows("places_1")).length, 14);
    assert.match(model.requests[0].messages[0].content, /never from memory/);

    const page = await (await server.request("/", { headers: { accept: "text/html" } })).text();
    const script = page.match(/src="(\/assets\/[^"]+)"/)?.[1];
    for (const path of [script, "/views/duckdb-analyst/map", "/docs/swagger-ui.css"]) {
      const response = await server.request(path);
      assert.ok(response.ok && (await response.text()).length > 1000, `${path} is served`);
    }
    console.log(`Installed from ${label}: the main job, the page and the views work.`);
  } finally {
    await server.stop();
    await Promise.all([settings.remove(), model.close()]);
  }
}

await checkInstall("npm pack", pack);
await checkInstall("git", () => `git+${pathToFileURL(checkout)}`);
