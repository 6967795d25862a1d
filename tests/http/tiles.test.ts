import { VectorTile } from "@mapbox/vector-tile";
import { PbfReader } from "pbf";
import { describe, expect, it } from "vitest";
import { prefersTiles, TILE_COUNT_FIELD, TILE_LAYER } from "../../src/map/tiles.ts";
import { useApp } from "../support/app.ts";
import { lacks } from "../support/needs.ts";
import { table } from "../support/sql.ts";

/** The usual slippy-map formula. */
function tileAt([longitude, latitude], z) {
  const y = (1 - Math.asinh(Math.tan((latitude * Math.PI) / 180)) / Math.PI) / 2;
  return [z, Math.floor(((longitude + 180) / 360) * 2 ** z), Math.floor(y * 2 ** z)];
}

/** Positive for an outer ring that is wound as the format requires. */
const signedArea = (ring) =>
  ring.slice(1).reduce((sum, to, at) => sum + ring[at].x * to.y - to.x * ring[at].y, 0);

describe.skipIf(lacks("spatial"))("vector tiles", () => {
  const app = useApp();

  async function layerOf(sql) {
    const thread = app.thread();
    const path = `${thread.path}/values/${await table(thread, sql)}`;
    async function tile([z, x, y], query = "") {
      const response = await app.request(`${path}/tiles/${z}/${x}/${y}${query}`);
      if (response.status === 204) return [];
      expect(response.status).toBe(200);
      const layer = new VectorTile(new PbfReader(await response.arrayBuffer())).layers[TILE_LAYER];
      return Array.from({ length: layer?.length ?? 0 }, (_, index) => layer.feature(index));
    }
    return { path, tile, thread };
  }

  it("puts each point where it belongs, with its row number and fields", async () => {
    const { tile, path } = await layerOf(`FROM (VALUES
      (ST_Point(-122.3937, 37.7955), 'Ferry', 2.5, true), (NULL, 'Lost', 1, true), (ST_Point(151.2153, -33.8568), 'Opera', NULL, false)
      ) t(geometry, "the name", id, open)`);
    const [z, x, y] = tileAt([151.2153, -33.8568], 16);
    const [opera, ...others] = await tile([z, x, y], "?field=the%20name&field=id&field=open");
    expect([opera.id, others]).toEqual([2, []]);
    expect({ ...opera.properties }).toEqual({
      "the name": "Opera",
      open: false,
      [TILE_COUNT_FIELD]: 1,
    });
    const [longitude, latitude] = opera.toGeoJSON(x, y, z).geometry.coordinates;
    expect(Math.hypot(longitude - 151.2153, latitude + 33.8568)).toBeLessThan(2e-6);
    expect((await tile([0, 0, 0])).map(({ id }) => id).sort()).toEqual([0, 2]);
    expect(await tile([5, 0, 0])).toEqual([]);
    expect((await app.request(`${path}/tiles/1/2/0`)).status).toBe(422);
    const { bbox } = await app.json(`${path}/row-numbers`, { json: { rowNumbers: [0, 2] } });
    expect(bbox).toEqual([-122.3937, -33.8568, 151.2153, 37.7955]);
  });

  it("thins a crowd without losing count or a lone point, and shows all on zooming in", async () => {
    const { tile } = await layerOf(`SELECT if(range = 0, ST_Point(100, -30),
      ST_Point(10 + range % 200 / 100, 50 + range // 200 / 100)) AS geometry FROM range(40000)`);
    const world = await tile([0, 0, 0]);
    expect(world.length).toBeLessThan(10);
    expect(world.reduce((sum, { properties }) => sum + properties[TILE_COUNT_FIELD], 0)).toBe(
      40_000,
    );
    expect(world.map(({ id }) => id)).toContain(0);
    const near = await tile(tileAt([11, 51], 11));
    expect(near.map(({ id }) => id)).toContain(100 * 200 + 100);
    expect(near.every(({ properties }) => properties[TILE_COUNT_FIELD] === 1)).toBe(true);
  });

  it("keeps a crowd's mix, its extremes, its rare classes and its total", async () => {
    const { tile } = await layerOf(`SELECT range AS n, hash(range) / 2 ** 64 AS even,
      if(range % 5000 = 7, 500, range % 2 * 1000) AS gap, if(range % 4000 = 9, 'rare', 'usual') AS kind,
      ST_Point(range % 200 / 4, range // 200 / 4) AS geometry FROM range(40000)`);
    const propertiesOf = async (query) =>
      (await tile([0, 0, 0], query)).map(({ properties }) => properties);
    const even = (await propertiesOf("?field=even")).map(({ even }) => even);
    expect(even.length).toBeLessThan(700);
    expect(even.reduce((sum, one) => sum + one) / even.length).toBeCloseTo(0.5, 1);
    expect((await propertiesOf("?field=n")).slice(-50).map(({ n }) => n)).toEqual(
      expect.arrayContaining([0, 39_999]),
    );
    const gaps = await propertiesOf("?field=gap&break=100&break=900");
    expect(gaps.filter(({ gap }) => gap === 500)).toHaveLength(8);
    for (const query of ["?field=kind", "?field=kind&category=usual"]) {
      const onTop = (await propertiesOf(query)).slice(-10);
      expect(onTop.map(({ kind }) => kind)).toEqual(Array(10).fill("rare"));
    }
    const weights = (await propertiesOf("?weight=n")).map(
      ({ plumbline_weight }) => plumbline_weight,
    );
    expect(weights.reduce((sum, one) => sum + one)).toBe((39_999 * 40_000) / 2);
  });

  it("draws tiny, huge, polar, invalid and mixed shapes, all wound the same way", async () => {
    const shapes = [
      "POLYGON((10 10, 10.0001 10, 10 10.0001, 10 10))",
      "POLYGON((-170 -60, -170 60, 170 60, 170 -60, -170 -60))",
      "POLYGON((-180 -90, 180 -90, 180 -70, -180 -70, -180 -90))",
      "POLYGON((0 0, 40 20, 40 0, 0 20, 0 0))",
      "GEOMETRYCOLLECTION(POINT(1 1), POLYGON((5 5, 15 5, 15 15, 5 15, 5 5)))",
      "LINESTRING Z(10 10 5, 10.00001 10 5)",
      "POLYGON EMPTY",
    ];
    const { tile } = await layerOf(
      `SELECT unnest(['${shapes.join("', '")}'])::GEOMETRY AS geometry`,
    );
    const world = await tile([0, 0, 0]);
    expect(world.map(({ id }) => id).sort()).toEqual([0, 1, 2, 3, 4, 5]);
    const near = await tile(tileAt([10, 10], 14));
    expect(near.map(({ id }) => id).sort()).toEqual([0, 1, 3, 4, 5]);
    for (const feature of [...world, ...near].filter(({ type }) => type === 3)) {
      expect(signedArea(feature.loadGeometry()[0]), `row ${feature.id}`).toBeGreaterThan(0);
    }
  });

  it.each([40, 89])(
    "leaves no hole where a shape's parts overlap, up to %i° north",
    async (north) => {
      const { tile } = await layerOf(
        `SELECT ST_Collect([ST_MakeEnvelope(0, 0, 20, 20), ST_MakeEnvelope(10, 10, 30, ${north})]) AS geometry`,
      );
      expect(await tile(tileAt([15, 15], 8))).toHaveLength(1);
    },
  );

  it("draws a shape that runs past 180 on both sides of the date line", async () => {
    const { tile } = await layerOf("SELECT ST_MakeEnvelope(178, -18, 182, -16) AS geometry");
    const counts = [179, -179, 0].map(
      async (longitude) => (await tile(tileAt([longitude, -17], 6))).length,
    );
    expect(await Promise.all(counts)).toEqual([1, 1, 0]);
  });

  it("leaves out shapes with a coordinate that is no number, and draws the rest", async () => {
    const shapes = [
      "POINT(nan 1)",
      "POINT(inf 1)",
      "MULTIPOINT(0 0, nan 1)",
      "LINESTRING(0 0, 1 nan, 20 20)",
      "POLYGON((0 0, 5 nan, 20 20, 0 20, 0 0))",
      "GEOMETRYCOLLECTION(POINT(nan 1), POINT(30 30))",
      "MULTIPOINT(0 0, EMPTY, 30 30)",
      "POINT(1 1)",
    ];
    const { tile, path } = await layerOf(
      `SELECT unnest(['${shapes.join("', '")}'])::GEOMETRY AS geometry, 'nan'::DOUBLE AS v`,
    );
    expect((await tile([0, 0, 0], "?field=v")).map(({ id }) => id).sort()).toEqual([6, 7]);
    const { features } = await app.json(`${path}/features?field=v`);
    expect(features.at(-1)).toMatchObject({ id: 7, properties: { v: null } });
    expect(JSON.stringify(features.map(({ geometry }) => geometry))).not.toContain("null");
  });

  it.each([
    [["POINT(nan 1)", "POINT(1 inf)", "POINT EMPTY", "POINT(1 89)", "POINT(1 1)"]],
    [
      [
        "LINESTRING(0 0, 1 nan, 20 20)",
        "POLYGON((0 0, inf 5, 20 20, 0 0))",
        "LINESTRING(0 0, 9 9)",
      ],
    ],
  ])("does so too in a layer of only points, or of none: %s", async (shapes) => {
    const { tile } = await layerOf(
      `SELECT unnest(['${shapes.join("', '")}'])::GEOMETRY AS geometry`,
    );
    expect((await tile([0, 0, 0])).map(({ id }) => id)).toEqual([shapes.length - 1]);
  });

  it("draws a shape once that a join repeated, and refuses to send every copy", async () => {
    // 4,001 corners of 16 bytes on each of 2,000 rows, in a file of a few kilobytes.
    const { tile, path, thread } = await layerOf(`SELECT range AS n, geometry FROM range(2000),
      (SELECT ST_MakeLine(list(ST_Point(range / 100, range % 2))) AS geometry FROM range(4001))`);
    expect(prefersTiles((await thread.values())[0])).toBe(true);
    const refusal = await (await app.request(`${path}/features`)).json();
    expect(refusal).toMatchObject({ error: "too_large", detail: expect.stringMatching(/128 MB/) });
    const drawn = await tile([0, 0, 0]);
    expect(drawn.map(({ properties }) => properties[TILE_COUNT_FIELD])).toEqual([2000]);
  });
});
