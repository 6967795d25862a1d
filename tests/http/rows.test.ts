import { beforeAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { point, select, table, useFolder } from "../support/sql.ts";

const app = useApp({ DUCKDB_EXTENSION_DIR: useFolder() });
const SHOPS = `FROM (VALUES
  ('Zebra', 1200, DATE '2025-03-01', ${point(0, 0)}),
  ('émile''s 100%', 7, DATE '2025-03-31', ${point(1, 1)}),
  (NULL, NULL, NULL, NULL),
  ('Apex', 7, DATE '2025-04-01', ${point(3, 3)})) t("shop ""name""", sales, opened, geometry)`;
const NAME = 'shop "name"';

let thread;
let shops;
beforeAll(async () => {
  thread = app.thread();
  shops = `${thread.path}/values/${await table(thread, SHOPS)}`;
});

describe("a table's rows", () => {
  const filter = (column, test, value) => ({ filters: [{ column, test, value }] });

  it.each([
    [{ offset: 1, limit: 2 }, [1, 2], 4],
    [{ offset: 9 }, [], 4],
    [{ sort: [{ column: NAME }] }, [3, 1, 0, 2], 4],
    [{ sort: [{ column: "sales", descending: true }], offset: 1, limit: 2 }, [1, 3], 4],
    [{ search: "EMILE'S" }, [1], 1],
    [{ search: "%" }, [1], 1],
    [{ search: "' OR true --\u0000" }, [], 0],
    [filter("sales", ">=", "1,200"), [0], 1],
    [filter("sales", "!=", 7), [0, 2], 2],
    [filter("opened", "=", "2025-03"), [0, 1], 2],
    [filter("opened", ">", "2025-03-01"), [1, 3], 2],
    [filter(NAME, "=", " apex"), [3], 1],
    [filter("geometry", "empty"), [2], 1],
    [{ rowNumbers: [3, 0, 77], ...filter(NAME, "filled") }, [0, 3], 2],
    [{ rowNumbers: [] }, [], 0],
  ])("gives for %j the rows %j", async (json, rowNumbers, total) => {
    const page = await app.json(`${shops}/rows`, { json });
    expect(page).toMatchObject({ rowNumbers, total });
    expect(page.rows.map(({ sales }) => sales)).toEqual(
      rowNumbers.map((number) => [1200, 7, null, 7][number]),
    );
  });

  it("includes the geometry only when asked", async () => {
    const first = async (json) => (await app.json(`${shops}/rows`, { json })).rows[0];
    expect(await first({})).toEqual({ [NAME]: "Zebra", sales: 1200, opened: "2025-03-01" });
    expect((await first({ geometry: true })).geometry).toEqual({
      type: "Point",
      coordinates: [0, 0],
    });
  });

  it("lists the numbers of all that pass", async () => {
    const chosen = await app.json(`${shops}/row-numbers`, { json: filter("sales", "=", 7) });
    expect(chosen).toEqual({ total: 2, rowNumbers: [1, 3] });
    expect(await app.json(`${shops}/row-numbers`, { json: { search: "none" } })).toEqual({
      total: 0,
      rowNumbers: [],
    });
  });

  it("numbers a table whose own column has the name that DuckDB gives row numbers", async () => {
    const column = "file_row_number";
    const name = await table(thread, `SELECT unnest([9, 8]) AS ${column}`);
    const page = await app.json(`${thread.path}/values/${name}/rows`, {
      json: { sort: [{ column }] },
    });
    expect(page).toMatchObject({ rowNumbers: [1, 0], rows: [{ [column]: 8 }, { [column]: 9 }] });
  });

  it.each([
    [filter("sales", ">", "lots"), "invalid_filter"],
    [filter("opened", ">", "3/1/25"), "invalid_filter"],
    [{ sort: [{ column: "1; --" }] }, "unknown_column"],
    [{ limit: 5001 }, "invalid_request"],
  ])("refuses %j", async (json, error) => {
    const response = await app.request(`${shops}/rows`, { json });
    expect([response.status, (await response.json()).error]).toEqual([422, error]);
  });
});

describe("a layer for drawing, without the spatial extension", () => {
  it("is GeoJSON with row numbers as ids and only the fields asked for", async () => {
    const { features } = await app.json(`${shops}/features?field=sales&field=opened`);
    expect(features.map(({ id }) => id)).toEqual([0, 1, 3]);
    expect(features[2]).toMatchObject({ geometry: { coordinates: [3, 3] } });
    expect(features[2].properties).toEqual({ sales: 7, opened: "2025-04-01" });
  });

  it("may be cached only under its own hash", async () => {
    const caching = async (v) =>
      (await app.request(`${shops}/features?v=${v}`)).headers.get("cache-control");
    expect(await caching((await thread.values())[0].hash)).toMatch(/private.*immutable/);
    expect(await caching("other")).toBe("no-store");
  });

  it("has no tiles, and says how to get them", async () => {
    expect((await (await app.request(`${shops}/tiles/0/0/0`)).json()).detail).toMatch(
      /npm run setup/,
    );
  });
});

describe("what the user marks", () => {
  it("stores selected rows as a table that SQL can read, with its lineage", async () => {
    const json = { table: "rows_1", rowNumbers: [3, 0] };
    const { value } = await app.json(`${thread.path}/selections`, { json });
    expect(value).toMatchObject({
      name: "selection_1",
      kind: "layer",
      origin: { inputs: ["rows_1"] },
    });
    expect(await select(thread, "SELECT sales FROM selection_1")).toEqual([
      { sales: 1200 },
      { sales: 7 },
    ]);
    const beyond = await app.request(`${thread.path}/selections`, {
      json: { ...json, rowNumbers: [4] },
    });
    expect((await beyond.json()).detail).toMatch(/no row 4/);
  });

  it("stores drawings in a new thread, on the map, without moving it", async () => {
    const fresh = app.thread();
    const draw = (coordinates) =>
      app.request(`${fresh.path}/drawings`, { json: { geojson: { type: "Point", coordinates } } });
    expect((await draw([37.8, -122.4])).status).toBe(422);
    await draw([-122.4, 37.8]);
    await draw([-122.5, 37.8]);
    const { intent } = await fresh.map();
    expect(intent["plumbline:layers"]).toEqual([
      { id: "drawing_1", visible: true },
      { id: "drawing_2", visible: true },
    ]);
    expect(intent.viewport.bbox).toBeUndefined();
  });
});
