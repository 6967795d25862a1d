import { beforeAll, expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { table } from "../../../support/sql.ts";

const app = useApp();
let thread;
beforeAll(async () => {
  thread = app.thread();
  await thread.upload("shops.csv", "brand,sales,lon,lat\nA,0.1,1,1\nB,5,2,2\nA,0.2,3,3\nA,9,4,4\n");
  await thread.upload("owners.csv", "brand,owner\nA,Ada\nB,Bo\n");
});

test.each([
  [
    "SELECT brand, sum(sales) AS sales FROM shops WHERE sales < 9 GROUP BY ALL ORDER BY 1",
    [[0, 2], [1]],
  ],
  ["SELECT sales FROM @state:shops ORDER BY 1 DESC LIMIT 2 -- the best", [[3], [1]]],
  [
    "SELECT owner, count(*) FROM shops JOIN owners USING (brand) GROUP BY 1 ORDER BY 1",
    [[0, 2, 3], [1]],
  ],
  ["WITH s AS (FROM shops WHERE brand = 'B') SELECT brand FROM s", [[1]]],
  ["SELECT * EXCLUDE (geometry) FROM shops WHERE sales > 4", [[1], [3]]],
  ["SELECT DISTINCT brand FROM shops ORDER BY 1 LIMIT 1", [[0, 2, 3]]],
  ["SELECT DISTINCT ON (brand) brand, sales FROM shops ORDER BY 1, 2 DESC", [[3], [1]]],
  ["SELECT brand FROM shops WHERE sales > 4 UNION ALL SELECT 'C'", [[1], [3]]],
  [
    "SELECT brand FROM shops WHERE sales < 1 UNION SELECT brand FROM shops WHERE sales > 4 ORDER BY 1",
    [[0, 2, 3], [1]],
  ],
  [
    "WITH s AS (FROM shops) SELECT 'low' k, count(*) n FROM s WHERE sales < 1 UNION ALL SELECT 'top', max(sales) FROM s WHERE sales > 5",
    [[0, 2], [3]],
  ],
  ["SELECT brand FROM shops UNION SELECT min(brand) FROM (SELECT brand FROM shops)", null],
  ["SELECT brand FROM shops EXCEPT SELECT 'B'", null],
  ["SELECT n FROM (SELECT count(*) AS n FROM shops)", null],
  ["FROM owners", null],
])("the rows behind %s", async (sql, expected) => {
  const link = await app.json(`${thread.path}/values/${await table(thread, sql)}/rows-behind`);
  const inOrder = link?.groups.toSorted((a, b) => a.rows[0] - b.rows[0]);
  expect(inOrder?.map(({ behind }) => behind.toSorted()) ?? null).toEqual(expected);
});

test("each side of a UNION leads to its own layer", async () => {
  await thread.upload("bars.csv", "lon,lat\n5,5\n");
  const sql = "SELECT 'shops' k, count(*) n FROM shops UNION ALL SELECT 'bars', count(*) FROM bars";
  const { groups } = await app.json(
    `${thread.path}/values/${await table(thread, sql)}/rows-behind`,
  );
  expect(groups).toEqual([
    { rows: [1], layer: "bars", behind: [0] },
    { rows: [0], layer: "shops", behind: expect.arrayContaining([0, 1, 2, 3]) },
  ]);
});

test("a layer stays on the map until a new version of it is made", async () => {
  const other = app.thread();
  await other.upload("sites.csv", "lon,lat\n1,1\n");
  await other.call("query", { sql: "FROM sites" });
  await other.call("query", { sql: "FROM sites LIMIT 1" });
  for (const buffer_km of [1, 0.5])
    await other.call("get_search_area", { place: "sites", buffer_km });
  await other.call("get_search_area", { place: "rows_1" });
  const hidden = (await other.map()).intent["plumbline:layers"].filter(({ visible }) => !visible);
  expect(hidden.map(({ id }) => id)).toEqual(["search_area_1"]);
});
