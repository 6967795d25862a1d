import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { box, collection, feature } from "../../../support/files.ts";
import { lacks } from "../../../support/needs.ts";

describe.skipIf(lacks("spatial"))("points that DuckDB places", () => {
  const app = useApp();
  const rowsOf = async (thread, sql) =>
    thread.rows((await thread.call("query", { sql })).stored.rows);

  test("are in the counties that hold them, and flagged within 2 km of an edge", async () => {
    // Round the Four Corners, densely enough that most share a test with their neighbours.
    const offset = fc.integer({ min: -200_000, max: 200_000 });
    const points = fc
      .sample(fc.noBias(fc.tuple(offset, offset)), { seed: 7, numRuns: 1000 })
      .map(([x, y], id) => `${id},${-109.0452 + x / 1e6},${37 + y / 1e6}`);
    const thread = app.thread();
    await thread.upload(
      "points.csv",
      ["id,lon,lat", ...points, "1000,,", "1001,-124.5,37"].join("\n"),
    );
    await thread.call("join_table", {
      table: "@state:points",
      boundaries: "us_counties",
      keep: "rows",
    });
    expect(await rowsOf(thread, "SELECT id, boundary_fips AS fips FROM joined_1")).toEqual(
      await rowsOf(
        thread,
        "SELECT id, fips FROM points p LEFT JOIN us_counties c ON ST_Intersects(p.geometry, c.geometry) ORDER BY id",
      ),
    );
    const inMetres = (shape) => `ST_Transform(${shape}, 'EPSG:4326', 'EPSG:26912')`;
    const [{ flagged, unflagged }] = await rowsOf(
      thread,
      `SELECT max(meters) FILTER (is_flagged) AS flagged, min(meters) FILTER (NOT is_flagged) AS unflagged FROM (
         SELECT id IN (SELECT id FROM join_report_1) AS is_flagged,
           ST_Distance(${inMetres("j.geometry")}, ${inMetres("ST_Boundary(c.geometry)")}) AS meters
         FROM joined_1 j JOIN us_counties c ON fips = boundary_fips)`,
    );
    expect(flagged).toBeLessThan(2030);
    expect(unflagged).toBeGreaterThan(1970);
  });

  test("count once on a shared edge or corner, and twice in an overlap", async () => {
    const thread = app.thread();
    const areas = [box(0, 0, 1, 1), box(1, 0, 2, 1), box(0, 1, 2, 2), box(1.5, 0, 3, 0.9)];
    await thread.upload("areas.json", collection(areas.map((shape, id) => feature(shape, { id }))));
    await thread.upload("points.csv", "lon,lat,n\n1,0.5,1\n1,1,2\n1.75,0.5,4\n9,9,8");
    const { text } = await thread.call("join_table", {
      table: "@state:points",
      boundaries: "@state:areas",
      sum: ["n"],
    });
    expect(await rowsOf(thread, "SELECT list(n ORDER BY id) AS n FROM joined_1")).toEqual([
      { n: [0, 5, 2, 4] },
    ]);
    expect(text).toContain("2 matched, 1 unmatched, 1 matched more than one");
  });
});
