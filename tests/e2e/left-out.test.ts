import { afterAll, describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { startFakeOverture } from "../support/fake-overture.ts";
import {
  gridvilleFiles,
  gridvilleMetres,
  gridvillePopulation,
  isLeftOut,
  peopleWhere,
  QUARTERS,
  quarterAt,
} from "../support/gridville.ts";
import { drawnView } from "../support/map.ts";
import { lacks } from "../support/needs.ts";
import { startRasterBucket } from "../support/rasters.ts";
import { expectSameReplay } from "../support/replay.ts";
import { expectWithin } from "../support/travel.ts";
import { threadIdOf, useWorkbench } from "../support/workbench.ts";

const call = (name, given) => ({ name, arguments: given });
const toPharmacies = (area) => call("measure_access", { area, to: "pharmacies", minutes: 15 });

/** What the last tool told the model, so that an answer is right only if that was. */
const told = ({ messages }, pattern) =>
  messages
    .findLast(({ role }) => role === "tool")
    .content.match(pattern)
    .slice(1);

const about = (people) =>
  `about ${(Math.round(people.replace(",", "") / 100) * 100).toLocaleString("en-US")}`;

describe.skipIf(lacks("chromium", "spatial"))("who lives too far from a pharmacy", () => {
  const servers = [];
  const { app, model, open } = useWorkbench(async (model) => {
    servers.push(await startFakeOverture(await gridvilleFiles()));
    servers.push(await startRasterBucket({ "ghs/2020/3.tif": gridvillePopulation() }));
    return Object.assign({}, model.env, ...servers.map(({ env }) => env));
  });
  afterAll(() => Promise.all(servers.map((server) => server.close())));

  test("in the page: how many and where, by neighbourhood, and the best site for one more", async () => {
    const page = await open(undefined, { withMap: true, viewport: { width: 1440, height: 900 } });
    const visibleLayers = async () =>
      (await thread.map()).intent["plumbline:layers"].filter((l) => l.visible).map((l) => l.id);

    model.script(
      { calls: [call("load_tools", { query: "measure_access" })] },
      {
        calls: [
          call("get_place", { place_name: "Gridville, Kansas" }),
          toPharmacies("@state:place"),
        ],
      },
      (request) => {
        const [people, percent] = told(request, /About (\S+) of .*? \((\S+%)\)/);
        return `In Gridville, {{${about(people)} | population_beyond FROM access_total_1}} people, or {{${percent} | percent_beyond FROM access_total_1}}, live more than 15 minutes' walk from a pharmacy. The map shows where. That allows for {{2 | count(*) FILTER (NOT in_area) FROM places_1}} pharmacies just outside the town. The walk is at {{5 km/h | speed_kmh FROM access_total_1}}. The population is modelled, not counted.`;
      },
    );
    await ask(
      page,
      "How many people in Gridville, Kansas live more than 15 minutes' walk from a pharmacy, and where?",
    );
    const thread = app.thread(threadIdOf(page));
    const [total] = await thread.rows("access_total_1");
    expectWithin(
      total.population,
      peopleWhere(() => true),
      0.002,
    );
    expectWithin(total.population_beyond, peopleWhere(isLeftOut), 0.01);
    const cells = await thread.rows("left_out_1");
    expectWithin(
      cells.reduce((sum, { population }) => sum + population, 0),
      total.population_beyond,
      1e-6,
    );
    expect(await visibleLayers()).toEqual(["place_1", "travel_area_1", "left_out_1", "places_1"]);
    await drawnView(page);

    model.script(
      {
        calls: [
          call("fetch_features", {
            type: "divisions",
            level: "neighborhood",
            area: "@state:place",
          }),
          toPharmacies("@state:features"),
        ],
      },
      (request) => {
        const [name, people] = told(request, /\["(\w+)",([\d.]+)/);
        return `{{${name} | arg_max(name, population_beyond) FROM access_1}} has the most people left out: {{${about(people)} | max(population_beyond) FROM access_1}}.`;
      },
    );
    expect(await (await ask(page, "By neighbourhood?")).textContent()).toContain(
      "Northeast has the most",
    );
    const districts = await thread.rows("access_1");
    expect(districts).toHaveLength(QUARTERS.length);
    for (const row of districts) {
      const isCounted = (home) => quarterAt(home).name === row.name && isLeftOut(home);
      // The cells between a dense quarter and a thin one blur the two.
      expectWithin(row.population_beyond, peopleWhere(isCounted), 0.05, row.name);
    }
    expect(await visibleLayers()).toEqual(["place_1", "neighborhood", "access_1", "places_2"]);

    model.script(
      { calls: [call("load_tools", { query: "find_best_site" })] },
      {
        calls: [
          call("find_best_site", { area: "@state:place", existing: "pharmacies", minutes: 15 }),
        ],
      },
      (request) =>
        `The site on the map would bring {{${about(...told(request, /of about (\S+) people/))} | population FROM best_site_1}} more people within 15 minutes' walk.`,
    );
    await ask(page, "Where is the best site for one more?");
    const [site] = await thread.rows("best_site_1");
    const gainAt = (at) => peopleWhere((home) => isLeftOut(home) && !isLeftOut(home, 15, [at]));
    const tried = [2600, 2800, 3000, 3200].flatMap((x) =>
      [2600, 2800, 3000, 3200].map((y) => gainAt([x, y])),
    );
    const gain = gainAt(gridvilleMetres([site.longitude, site.latitude]));
    expectWithin(site.population, gain, 0.05);
    expect(gain).toBeGreaterThan(0.98 * Math.max(...tried));

    // A figure that was not traced would have cost a further request.
    expect(model.requests).toHaveLength(8);
    expect(await accessibilityFaults(page)).toEqual([]);
    const { figures } = await expectSameReplay(app, thread);
    expect(figures).toHaveLength(7);
  });
});
