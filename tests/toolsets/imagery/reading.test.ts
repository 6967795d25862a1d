import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { naipScene, toDegrees, utmBox } from "../../support/cog-fixtures.ts";
import { framesOf } from "../../support/events.ts";
import { colourGap, during, pictureOf, useImagery } from "../../support/imagery.ts";
import { lacks } from "../../support/needs.ts";

const imagery = useImagery();
const { app, threadWith } = imagery;

const ZONE = 26911;
const [X, Y] = [454_000, 3_750_000];
const box = (west, south, east, north) => [X + west, Y + south, X + east, Y + north];
const at = (east, north) => toDegrees(ZONE, [X + east, Y + north]);
const area = (...edges) => utmBox(ZONE, box(...edges));

const speckled = (x, y) => [(x * x * 7 + y * 13) % 251, (x * y) % 241, (y * y * 3) % 239, 200];
const scene = (id, edges, valueAt = () => [60, 120, 50, 180]) =>
  naipScene({ id, date: "2020-06-01", epsg: ZONE, box: box(...edges), metres: 1 }, valueAt);
const small = scene("small", [0, 0, 100, 100]);
const large = scene("large", [0, 0, 1024, 1024], speckled);

const bytesRead = () =>
  imagery.stac.asked("/files/").reduce((sum, { headers }) => {
    const [from, to] = headers.range.match(/\d+/g).map(Number);
    return sum + to - from + 1;
  }, 0);

async function fetchSmall() {
  const thread = await threadWith(area(10, 10, 90, 90));
  return thread.attempt("fetch_naip_image", during(2020));
}

describe("reading by range", () => {
  it("takes only the tiles under a small area", async () => {
    imagery.stac.addNaip(large);
    await (await threadWith(area(520, 520, 630, 630))).call("fetch_naip_image", during(2020));
    expect(imagery.stac.asked("/files/")).toHaveLength(1 + 4);
    expect(bytesRead()).toBeLessThan(large.image.length / 30);
  });

  it("takes only an overview for a small picture, and shows progress", async () => {
    imagery.stac.addNaip(large);
    const thread = await threadWith(area(20, 20, 1000, 1000));
    const turn = await thread.ask(
      "/fetch_naip_image start_date=2020 end_date=2020 area=@state:area size=128",
    );
    expect(imagery.stac.asked("/files/")).toHaveLength(1 + 4);
    expect(await thread.value("naip_image_1")).toMatchObject({ height: 128, resolution_m: 8 });
    expect(turn.activities("tool.progress").at(-1)).toMatchObject({ total: 4 });
  });

  it("reads no tile of a neighbour that only overlaps what is already covered", async () => {
    imagery.stac.addNaip(scene("neighbour", [60, 0, 200, 100]));
    imagery.stac.addNaip(small);
    await fetchSmall();
    expect(imagery.stac.asked("neighbour")).toHaveLength(1);
  });

  it.skipIf(lacks("gdal"))("reads a COG that GDAL wrote with another compression", async () => {
    const [source, target] = ["deflate.tif", "lzw.tif"].map((name) => join(app.env.DATA_DIR, name));
    writeFileSync(source, small.image);
    const options = ["-q", "-of", "COG", "-co", "COMPRESS=LZW", "-co", "PREDICTOR=YES"];
    execFileSync("gdal_translate", [...options, source, target]);
    imagery.stac.addNaip({ ...small, image: readFileSync(target) });
    const thread = await threadWith(area(10, 10, 90, 90));
    await thread.call("fetch_naip_image", during(2020, { view: "ndvi" }));
    expect(await thread.rows("ndvi_1")).toMatchObject([{ ndvi_mean: 0.5, valid_share: 1 }]);
  });

  it("fills one scene's empty collar from its neighbour", async () => {
    imagery.stac.addNaip(
      scene("collared", [0, 0, 100, 100], (x) => (x < X + 50 ? [200, 0, 0, 9] : [0, 0, 0, 0])),
    );
    imagery.stac.addNaip(small);
    const thread = await threadWith(area(10, 10, 90, 90));
    await thread.call("fetch_naip_image", during(2020));
    const picture = await pictureOf(thread, "naip_image_1");
    expect(picture).toMatchObject({ coverage: 1, item_count: 2 });
    expect(colourGap(picture.at(at(75, 50)), [60, 120, 50])).toBeLessThan(4);
  });
});

describe("when a service fails", () => {
  it.each([
    ["not a TIFF", () => Buffer.from("<html>Sorry</html>")],
    ["cut short", (image) => image.subarray(0, 1100)],
    ["missing", () => undefined],
  ])("a file that is %s leaves a gap that is reported", async (_, spoil) => {
    const east = scene("east", [100, 0, 200, 100], speckled);
    imagery.stac.addNaip(small);
    imagery.stac.addNaip({ ...east, image: spoil(east.image) });
    const thread = await threadWith(area(10, 10, 190, 90));
    const { text } = await thread.call("fetch_naip_image", during(2020));

    const picture = await pictureOf(thread, "naip_image_1");
    expect(picture.coverage).toBeCloseTo(0.5, 1);
    expect([picture.at(at(50, 50)), picture.at(at(150, 50))[3]]).toEqual([[60, 120, 50, 255], 0]);
    expect(text).toMatch(/% of the area is a gap.*Could not be read: east \(/);
    expect(text).not.toContain("secret");
  });

  it("the call fails only if no file can be read", async () => {
    imagery.stac.addNaip({ ...small, image: undefined });
    expect(await fetchSmall()).toMatchObject({
      error: "load_failed",
      detail: expect.stringContaining("small (HTTP 404)"),
    });
  });

  it("429 and 5xx are tried again, by the catalogue and the store alike", async () => {
    imagery.stac.addNaip(small);
    const refused = new Set();
    imagery.stac.intercept = (request, { pathname }) => {
      const asked = pathname + request.headers.get("range");
      if (refused.has(asked)) return;
      refused.add(asked);
      return new Response("Busy", { status: refused.size % 2 ? 429 : 503 });
    };
    expect((await fetchSmall()).text).toContain("covers 100%");
    expect(refused.size).toBeGreaterThan(3);
  });

  it("a catalogue's plain-text refusal is passed on", async () => {
    imagery.stac.intercept = () => new Response("Invalid bbox", { status: 400 });
    const { error, detail } = await fetchSmall();
    expect([error, detail]).toEqual([
      "stac_search_failed",
      expect.stringContaining("400: Invalid bbox"),
    ]);
  });

  it("Stop ends the reads, while another thread's call goes through", async () => {
    imagery.stac.addNaip(small);
    imagery.stac.addNaip(scene("stalled", [500, 0, 600, 100]));
    let waiting = 0;
    imagery.stac.intercept = (request, url) => {
      if (!url.pathname.includes("stalled")) return;
      waiting++;
      return new Promise((resolve) =>
        request.signal.addEventListener("abort", () => resolve(new Response(String(--waiting)))),
      );
    };
    const thread = await threadWith(area(510, 10, 590, 90));
    const frames = framesOf(
      await thread.start("/fetch_naip_image start_date=2020 end_date=2020 area=@state:area"),
    );
    const { runId } = (await frames.next()).value.event;
    await expect.poll(() => waiting).toBe(1);
    expect((await fetchSmall()).text).toContain("covers 100%");

    await app.request(`${thread.path}/runs/${runId}/cancel`, { method: "POST" });
    for await (const _ of frames);
    await expect.poll(() => waiting).toBe(0);
    expect((await thread.values()).map(({ name }) => name)).toEqual(["area"]);
  });
});

describe("signing", () => {
  const tokensIssued = () => imagery.stac.asked("/sas/").length;

  it("uses one token for many calls, and renews it once when it expires mid-read", async () => {
    imagery.stac.addNaip(small);
    await fetchSmall();
    const before = tokensIssued();
    await fetchSmall();
    expect(tokensIssued()).toBe(before);

    imagery.stac.intercept = (request) => {
      if (!/^bytes=[1-9]/.test(request.headers.get("range"))) return;
      imagery.stac.intercept = undefined;
      imagery.stac.expireTokens();
    };
    expect((await fetchSmall()).text).toContain("covers 100%");
    expect(tokensIssued()).toBe(before + 1);
  });

  it("renews a token that has under a minute left, before it is refused", async () => {
    imagery.stac.addNaip(small);
    imagery.stac.tokenMinutes = 0.5;
    imagery.stac.expireTokens();
    await fetchSmall();
    await fetchSmall();
    expect(tokensIssued()).toBe(2);
  });

  it("says that signing failed, and does not blame the files", async () => {
    await app.restart();
    imagery.stac.addNaip(small);
    imagery.stac.intercept = (_, url) =>
      url.pathname.includes("/sas/") && new Response("No", { status: 404 });
    expect(await fetchSmall()).toMatchObject({
      error: "stac_search_failed",
      detail: expect.stringContaining("signs NAIP"),
    });
  });
});

it("withholds the fetchers when their services are turned off", async () => {
  await app.restart({ NAIP_STAC_URL: "", SENTINEL_STAC_URL: "" });
  const thread = await threadWith(area(10, 10, 90, 90));
  for (const tool of ["fetch_naip_image", "fetch_sentinel_image"]) {
    const { error, detail } = await thread.attempt(tool, during(2020));
    expect([error, detail]).toEqual(["unavailable", expect.stringContaining("_STAC_URL")]);
  }
});
