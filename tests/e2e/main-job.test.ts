import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { HttpAgent } from "@ag-ui/client";
import { afterAll, describe, expect, test } from "vitest";
import { ask } from "../support/browser.ts";
import { checkStream, readFrames, summariseTurn } from "../support/events.ts";
import { startFakeOverture } from "../support/fake-overture.ts";
import { clickAt, drawnView } from "../support/map.ts";
import { lacks, sharedData } from "../support/needs.ts";
import { MUSEUM, placesFixture } from "../support/places-fixture.ts";
import { threadIdOf, useWorkbench } from "../support/workbench.ts";

const QUESTION = `Find the ${MUSEUM.name} and show me cafes within 250 m`;
const CHAIN = [
  { name: "get_place", arguments: { place_name: MUSEUM.name, near: "San Francisco" } },
  { name: "get_search_area", arguments: { place: "@state:place", buffer_km: 0.25 } },
  { name: "places_within_area", arguments: { category: "cafes", area: "@state:search_area" } },
];

/** Worded from what the tools told the model, so that it is right only if they were. */
function answerFrom({ messages }) {
  const told = messages.at(-1).content;
  return `There are {{${told.match(/Found (\d+)/)[1]} | count(*) FROM places_1}} within 250 m. The nearest is {{${told.match(/^\["name".*\n\["(.*?)"/m)[1]} | arg_min(name, distance_m) FROM places_1}}.`;
}

const ANSWER = "There are 14 within 250 m. The nearest is Cafe 5.";
const real = async () => sharedData("overture/places-sf-soma.parquet");

describe.skipIf(lacks("chromium"))("on generated places", () => mainJob(placesFixture, "local"));
describe.skipIf(lacks("chromium", "shared")).each(["local", "served"])(
  "on real places, %s",
  (how) => mainJob(real, how),
);

function mainJob(file, how) {
  let bucket;
  const { app, model, open } = useWorkbench(async (model) => {
    if (how === "served") bucket = await startFakeOverture({ place: [await file()] });
    return { ...model.env, ...(bucket ? bucket.env : { OVERTURE_PLACES: await file() }) };
  });
  afterAll(() => bucket?.close());

  async function expectCafes(threadId) {
    const rows = await app.thread(threadId).rows("duckdb-analyst/places_within_area/places");
    const ofKind = (kind) => rows.filter(({ category }) => category === kind).length;
    expect([ofKind("cafe"), ofKind("coffee_shop"), rows.length, rows[0].name]).toEqual([
      6,
      8,
      14,
      "Cafe 5",
    ]);
  }

  test("through curl, in two model calls", async () => {
    model.script({ calls: CHAIN }, answerFrom);
    const body = JSON.stringify({ messages: [{ role: "user", content: QUESTION }] });
    const { stdout } = await promisify(execFile)("curl", [
      "-sN",
      "--noproxy",
      "*",
      `${app.url}/runs`,
      "-d",
      body,
    ]);
    const events = (await readFrames(new Response(stdout))).map(({ event }) => event);
    await checkStream(events);
    expect([summariseTurn(events).texts, model.requests.length]).toEqual([[ANSWER], 2]);
    await expectCafes(events[0].threadId);
  });

  test("through @ag-ui/client, a step at a time", async () => {
    model.script(...CHAIN.map((call) => ({ calls: [call] })), answerFrom);
    const agent = new HttpAgent({
      url: `${app.url}/runs`,
      initialMessages: [{ id: "q", role: "user", content: QUESTION }],
    });
    await agent.runAgent();
    expect(agent.messages.findLast(({ role }) => role === "assistant").content).toBe(ANSWER);
    await expectCafes(agent.threadId);
  });

  test("in Chromium, where the places are drawn, and still are after a restart", async () => {
    model.script({ calls: CHAIN }, answerFrom);
    const page = await open(undefined, { withMap: true });
    expect(await (await ask(page, QUESTION)).textContent()).toContain(ANSWER);
    await drawnView(page);
    const threadId = threadIdOf(page);
    await app.restart();
    await page.reload();

    await page.locator(".prose").getByText("The nearest is").waitFor();
    await expectCafes(threadId);
    const { geometry, properties } = (await app.thread(threadId).value("places_1")).features[0];
    await clickAt(page, geometry.coordinates);
    await expect
      .poll(() => page.locator(".maplibregl-popup").textContent())
      .toContain(properties.name);
  });
}
