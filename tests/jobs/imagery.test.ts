import sharp from "sharp";
import { afterAll, afterEach, expect, it } from "vitest";
import { naipScene, sentinelScene, utmBox } from "../support/cog-fixtures.ts";
import { startFakeOllama } from "../support/fake-ollama.ts";
import { during, useImagery } from "../support/imagery.ts";
import { expectSameReplay } from "../support/replay.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

const [model, ollama] = [await startScriptedModel(), await startFakeOllama()];
const imagery = useImagery(() => ({ ...model.env, ...ollama.env }));
afterEach(() => {
  expect([...model.faults, ...ollama.faults]).toEqual([]);
  model.reset();
});
afterAll(() => Promise.all([model.close(), ollama.close()]));

const calls = (...list) => ({ calls: list.map(([name, given]) => ({ name, arguments: given })) });

it("a warehouse in two years, then a swipe, then what changed", async () => {
  const grid = { epsg: 26911, box: [454_000, 3_750_000, 454_150, 3_750_150], metres: 0.6 };
  imagery.stac.addNaip(
    naipScene({ id: "bare", date: "2016-07-11", ...grid }, () => [140, 120, 100, 130]),
  );
  imagery.stac.addNaip(
    naipScene({ id: "roof", date: "2020-05-14", ...grid }, () => [230, 230, 230, 120]),
  );
  const thread = await imagery.threadWith(utmBox(26911, [454_010, 3_750_010, 454_140, 3_750_140]));

  model.script(
    calls(["fetch_naip_image", during(2016)], ["fetch_naip_image", during(2020)]),
    "Here it is on 2016-07-11 and on 2020-05-14.",
  );
  const fetched = await thread.ask("Show this warehouse in 2016 and 2020");
  expect(fetched.calls.map(({ text }) => /Captured (\S+);/.exec(text)[1])).toEqual([
    "2016-07-11",
    "2020-05-14",
  ]);
  const [, before, after] = await thread.values();
  expect(before.image.corners).toEqual(after.image.corners);
  const swipe = { left: before.name, right: after.name };
  expect((await thread.map()).intent["plumbline:swipe"]).toMatchObject(swipe);

  const pair = { before: `@state:${before.name}`, after: `@state:${after.name}` };
  model.script(calls(["swipe_images", pair]), "Drag the divider.");
  const swiped = await thread.ask("Swipe between them");
  expect(swiped.calls[0].text).toContain("naip_image_1 (2016-07-11), left");

  // The wrong way round, as a small model might: the older must still be shown first.
  model.script(
    calls(["interpret_image", { image: pair.before, compare_with: pair.after }]),
    "A vision model reads it as a new roof on bare ground.",
  );
  ollama.script("Bare ground became a white roof.");
  const read = await thread.ask("What changed?");
  const { content, images } = ollama.requests[0].messages.at(-1);
  expect(content).toMatch(/Image 1: .*2016-07-11.*Image 2: .*2020-05-14.*What changed\?/s);
  const reds = images.map(
    async (image) => (await sharp(Buffer.from(image, "base64")).stats()).channels[0].mean,
  );
  expect((await Promise.all(reds)).map((red) => Math.round(red / 10) * 10)).toEqual([140, 230]);
  expect(read.calls[0].text).toMatch(/not a measurement.*white roof/s);

  const everythingSaid = JSON.stringify([
    model.requests,
    fetched.events,
    swiped.events,
    read.events,
  ]);
  expect(everythingSaid).not.toMatch(/\/9j\/|iVBORw0KGgo|[A-Za-z0-9+/]{200}/);
  await expectSameReplay(imagery.app, thread, { skipped: ["interpret_image"] });
});

it("NAIP over Paris is declined with Sentinel-2 on offer, and the model is told to decline bus times", async () => {
  const grid = { epsg: 32631, box: [451_000, 5_410_000, 453_000, 5_412_000] };
  const city = () => ({ red: 1200, green: 1100, blue: 1000, nir: 1800, scl: 5 });
  imagery.stac.addSentinel(sentinelScene({ id: "paris", date: "2023-06-05", ...grid }, city));
  const thread = await imagery.threadWith(utmBox(32631, [451_200, 5_410_200, 452_800, 5_411_800]));

  model.script(
    calls(["fetch_naip_image", during(2023)]),
    calls(["fetch_sentinel_image", during(2023)]),
    "NAIP covers only the United States, so this is Sentinel-2 from 2023-06-05.",
  );
  const [refused, offered] = (await thread.ask("Get NAIP over this part of Paris")).calls;
  expect(refused).toMatchObject({
    error: "not_found",
    detail: expect.stringContaining("only the United States"),
    fix_hint: expect.stringContaining("fetch_sentinel_image"),
  });
  expect(offered.stored).toEqual({ sentinel_image: "sentinel_image_1" });
  expect((await thread.values()).at(-1).image.credit).toBe(
    "Contains modified Copernicus Sentinel data 2023",
  );

  model.script("I cannot work out bus times, only walks, rides and drives.");
  await thread.ask("Now bus times from there");
  expect(model.requests.at(-1).messages[0].content).toMatch(/If none can give something, say so/);
  await expectSameReplay(imagery.app, thread);
});
