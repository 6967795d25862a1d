import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { pageApp } from "../../src/geoui/bridge/index.ts";
import { checkConformance } from "../../src/geoui/conformance/index.ts";
import { useApp } from "../support/app.ts";
import { ask, startBrowser } from "../support/browser.ts";
import {
  AEROSOL,
  binAt,
  binsOf,
  colorAt,
  SEA_TEMPERATURE,
  startFakeGibs,
  TRUE_COLOR,
} from "../support/fake-gibs.ts";
import { expectColors } from "../support/map.ts";
import { lacks } from "../support/needs.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";

/** Open sea, all within one of the fake's bands of latitude. */
const VIEW = [-140, 34, -136, 36];
const LATITUDE = 35;
const [DAY, EARLIER] = ["2020-09-09", "2020-09-02"];
/** Either side of the divider, and clear of the map's cards. */
const LEFT = [-139.5, 35.7];
const RIGHT = [-136.7, 35.7];

describe.skipIf(lacks("chromium"))("NASA layers in the page", { timeout: 300_000 }, () => {
  let browser;
  let gibs;
  const model = useScriptedModel();
  beforeAll(async () => {
    [browser, gibs] = await Promise.all([startBrowser(), startFakeGibs()]);
  });
  const app = useApp(() => ({ ...gibs.env, ...model.env }));
  afterEach(() => browser.closePages());
  afterAll(() => Promise.all([browser.close(), gibs.close()]));

  const painted = (id, date) => colorAt(id, LATITUDE, date);
  // The default tolerance allows for JPEG tiles, and for the shadows of the map's cards.
  const expectSides = (page, left, right) =>
    expectColors(page, [
      [LEFT, left],
      [RIGHT, right],
    ]);

  it("shows, compares, changes layer, charts and restyles, in pixels and in state", async () => {
    const page = await browser.open(app.url, { viewport: { width: 1200, height: 700 } });
    const thread = () => app.thread(page.url().split("/t/")[1]);
    async function turn(question, parameters, expected) {
      model.script(calling("geo_ui_render_intent_tool", parameters), "Done.");
      await ask(page, question);
      expect((await thread().map()).intent).toMatchObject(expected);
      await expect.poll(() => pageApp(page).getState()).toMatchObject(expected);
    }

    const shown = {
      viewport: { bbox: VIEW },
      time: { instant: DAY },
      layers: [{ id: TRUE_COLOR }, { id: AEROSOL }],
    };
    await turn("Show smoke off California on 9 September 2020", { intent: shown }, shown);
    await expectSides(page, painted(AEROSOL, DAY), painted(AEROSOL, DAY));

    const compared = { "compare:time": { instant: EARLIER } };
    await turn(
      "Compare it with a week before",
      { merge: true, intent: compared },
      { ...shown, ...compared, "compare:mode": "swipe" },
    );
    expect(painted(AEROSOL, DAY)).not.toEqual(painted(AEROSOL, EARLIER));
    await expectSides(page, painted(AEROSOL, DAY), painted(AEROSOL, EARLIER));

    const layers = [{ id: TRUE_COLOR }, { id: SEA_TEMPERATURE }];
    await turn(
      "Sea temperature instead",
      { remove: [AEROSOL], intent: { layers: [{ id: SEA_TEMPERATURE }] } },
      { layers, "compare:layers": layers },
    );
    await expectSides(page, painted(SEA_TEMPERATURE, DAY), painted(SEA_TEMPERATURE, EARLIER));

    const chart = { "chart:layer": SEA_TEMPERATURE, "chart:time": { start: EARLIER, end: DAY } };
    await turn("Chart that week", { merge: true, intent: chart }, { ...chart, "chart:area": VIEW });
    const card = page.getByRole("region", { name: /^Chart of Sea Surface Temperature/ });
    await card.getByText("±0.075 °C").waitFor();
    await expect.poll(() => card.locator(".role-mark.mark-symbol path").count()).toBe(8);
    const rows = await thread().rows("series_1");
    expect(rows.map(({ min }) => min)).toEqual(
      [2, 3, 4, 5, 6, 7, 8, 9].map(
        (day) => binAt(SEA_TEMPERATURE, LATITUDE, `2020-09-0${day}`).low,
      ),
    );

    // Side A's value is in the top bin that is kept, and side B's is below the lowest.
    const top = binAt(SEA_TEMPERATURE, LATITUDE, DAY);
    const min = binsOf(SEA_TEMPERATURE).find(({ low }) => low >= top.low - 1).low;
    const styled = {
      id: SEA_TEMPERATURE,
      "raster-styling:palettes": ["cb_safe_1"],
      "raster-styling:min": min,
      "raster-styling:max": top.high,
      "raster-styling:squash": true,
    };
    await turn(
      "Only the warmest water, in safe colours",
      { merge: true, intent: { layers: [styled] } },
      { layers: [layers[0], styled] },
    );
    await expectSides(page, [0xfd, 0xe7, 0x25], painted(TRUE_COLOR, EARLIER));
  });

  it("passes conformance", async () => {
    // Some seventy maps are drawn, so they are small.
    const page = await browser.open(app.url, { viewport: { width: 900, height: 240 } });
    const geoui = pageApp(page, { timeoutMs: 60_000 });
    const { checks } = await checkConformance(geoui, { layers: [AEROSOL, SEA_TEMPERATURE] });
    expect(checks.map(({ fault }) => fault ?? "ok")).toEqual(Array(6).fill("ok"));
  });
});
