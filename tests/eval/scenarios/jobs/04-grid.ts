import { CITY_CSV, GYMS, SPORTS_SHOPS } from "../../../support/lakeby.ts";
import { stores } from "../../checks.ts";
import { query } from "../../reference.ts";
import { sum } from "../../score.ts";

/** Empty cells stay in, and nothing is counted twice. */
const counted = (places) =>
  stores(
    `64 cells that share ${places.length} places`,
    ({ rows }) =>
      rows?.length === 64 &&
      Object.keys(rows[0]).some((column) => sum(rows.map((row) => row[column])) === places.length),
  );
const sql = `SELECT cell_id, count(*) FILTER (category = 'gym') AS gyms,
    count(*) FILTER (category = 'sporting_goods_store') AS shops, c.geometry
  FROM rows_1 c LEFT JOIN overture_places p ON ST_Contains(c.geometry, p.geometry) GROUP BY ALL`;

export default {
  files: { "city.csv": CITY_CSV },
  turns: [
    {
      say: "Grid this city into 1 km squares",
      expect: [stores("64 cells", ({ rows }) => rows?.length === 64)],
      reference: [
        query("FROM square_grid((SELECT geometry FROM city), 1000)"),
        "Here is the grid.",
      ],
    },
    {
      say: "Count the gyms and the sports shops in each cell",
      expect: [counted(GYMS), counted(SPORTS_SHOPS)],
      reference: [query(sql, { area: "@state:city" }), "Each cell has its counts."],
    },
    {
      say: "Top ten cells by gyms, of those with no sports shop",
      expect: [stores("ten cells", ({ rows }) => rows?.length === 10 && "cell_id" in rows[0])],
      reference: [
        query("FROM rows_2 WHERE shops = 0 ORDER BY gyms DESC LIMIT 10"),
        "Here they are.",
      ],
    },
  ],
};
