import { beforeAll, describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { box, collection, feature, point, polygon } from "../support/files.ts";
import { lacks } from "../support/needs.ts";
import { select } from "../support/sql.ts";

const multi = (...parts) => ({
  type: "MultiPolygon",
  coordinates: parts.map(({ coordinates }) => coordinates),
});
const mixed = (...geometries) => ({ type: "GeometryCollection", geometries });
const holed = (...rings) => ({
  type: "Polygon",
  coordinates: rings.map((it) => it.coordinates[0]),
});

const BOW_TIE = polygon([0, 0], [4, 4], [4, 0], [0, 4]);
const FRAME = holed(box(0, 0, 4, 4), box(1, 1, 3, 3));
const PAIR = [box(0, 0, 3, 3), box(1, 1, 4, 4)];
const TILES = [0, 1, 2].flatMap((x) => [0, 1, 2].map((y) => box(x, y, x + 1, y + 1)));

/** Each with its area in square degrees, worked by hand, and whether it covers 1.5, 1.8. */
const SHAPES = {
  "parts that overlap": [multi(...PAIR), 9 + 9 - 4, true],
  "a part inside another": [multi(box(0, 0, 4, 4), box(1, 1, 3, 3)), 16, true],
  "a part that is there twice": [multi(PAIR[0], PAIR[0]), 9, true],
  "parts that share their edges": [multi(...TILES), 9, true],
  "a bow tie": [BOW_TIE, 8, true],
  "a bow tie beside a square": [multi(BOW_TIE, box(5, 0, 6, 1)), 9, true],
  "a bow tie under a strip": [multi(BOW_TIE, box(0, 0, 1, 4)), 8 + 1, true],
  "a hole": [FRAME, 12, false],
  "a hole that another part half covers": [multi(FRAME, box(2, 0, 5, 4)), 20 - 2, false],
  "an island in a hole": [multi(FRAME, box(2, 2, 2.5, 2.5)), 12.25, false],
  "a collection's areas": [mixed(...PAIR), 14, true],
  "a collection's parts and its point": [mixed(multi(...PAIR), point(9, 9)), 14, true],
};
const FILE = collection(Object.entries(SHAPES).map(([name, [shape]]) => feature(shape, { name })));

describe.skipIf(lacks("spatial"))("invalid shapes", () => {
  const app = useApp();
  let thread;
  let upload;
  beforeAll(async () => {
    thread = app.thread();
    upload = await thread.upload("uploaded.geojson", FILE);
    await app.json(`${thread.path}/drawings`, { json: { geojson: JSON.parse(FILE) } });
  });

  test.each(["uploaded", "drawing_1"])("cover all of their ground once, in %s", async (table) => {
    const rows = await select(
      thread,
      `SELECT name, ST_IsValid(geometry) AS valid, ST_Intersects(geometry, ST_Point(1.5, 1.8)) AS covers,
         ST_Area(ST_Transform(geometry, 'EPSG:4326', 'EPSG:4326')) AS area,
         ST_Intersects(geometry, ST_Point(9, 9)) AS has_point FROM ${table}`,
    );
    expect(rows).toEqual(
      Object.entries(SHAPES).map(([name, [, area, covers]]) => ({
        ...{ name, valid: true, covers, area },
        has_point: name.endsWith("its point"),
      })),
    );
  });

  test("are counted in an upload's notes", () => {
    expect(upload.notes.join(" ")).toMatch(/Repaired 10 invalid shapes\..*overlap are united/);
  });

  test("keep the corners that recipes recorded, unless their ground was wrong", async () => {
    const wkt = "MULTIPOLYGON (((0 0, 4 4, 4 0, 0 4, 0 0)), ((5 0, 6 0, 6 1, 5 1, 5 0)))";
    const sql = `SELECT ST_AsText(geometry) = ST_AsText(ST_MakeValid('${wkt}'::GEOMETRY)) AS same
      FROM uploaded WHERE name = 'a bow tie beside a square'`;
    expect(await select(thread, sql)).toEqual([{ same: true }]);
  });
});
