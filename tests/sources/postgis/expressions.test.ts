import { expect, test } from "vitest";
import { readCondition, readOrder, readOutputs } from "../../../src/sources/postgis/expressions.ts";

const types = {
  id: "int4",
  Été: "text",
  height: "float8",
  planted: "date",
  tags: "_text",
  geometry: "geometry",
};
const scope = {
  name: "trees",
  columns: Object.entries(types).map(([name, type]) => ({ name, type })),
};

test.each([
  `"Été" = 'Drop; SELECT -- it''s )' AND trees.id NOT IN (1, 2) -- a note`,
  `"Été" ILIKE 'o%' ESCAPE '!' OR trim("Été") SIMILAR TO 'a|b' OR tags[1] IS DISTINCT FROM NULL`,
  "extract(year FROM planted) BETWEEN 1990 AND 2000 AND planted > current_date - interval '1 year'",
  "CASE WHEN height > 1 THEN true END IS TRUE AND 'old' = ANY(tags) AND tags && ARRAY['a']",
  "ST_DWithin(geometry::geography, ST_Point(0, 51)::geography, 500)",
  "ST_Area(ST_Buffer(geometry::geography, 5)) > 1",
  "height / 2 + id / 2.0 + id::numeric / 2 + div(id, 2) + 100.0 * id / 3 > 0",
])("a condition runs as it was written: %s", async (text) => {
  expect(await readCondition(`WHERE ${text}`, scope)).toBe(`(${text}\n)`);
});

test.each([
  ["true) OR (true", /does not parse/],
  ["true /* open", /does not parse/],
  [`${"1 + ".repeat(4900)}1 > 0`, /nests too deeply/],
  [`id IN (${"1, ".repeat(7000)}1)`, /20,000 characters/],
  ["true;", /more than an expression/],
  ["true; COMMIT", /more than an expression/],
  ["true LIMIT 1", /more than an expression/],
  ["true FOR UPDATE", /more than an expression/],
  ["true UNION SELECT", /more than an expression/],
  ["id IN (SELECT id FROM salaries)", /no subquery/],
  ["count(*) FILTER (WHERE EXISTS (TABLE salaries)) > 0", /no subquery/],
  ["id::regrole::text = 'a'", /no subquery/],
  ["id = $1", /no subquery/],
  ["current_user = 'a'", /no subquery/],
  ["(id).pg_sleep IS NULL", /no subquery/],
  ["trees.row_to_json IS NULL", /no column "row_to_json"/],
  ["trees.* IS NULL", /no column/],
  ["Été = 'a' AND Height > 1 AND hieght > 1", /no column "hieght"/],
  ["pg_sleep(1) IS NULL", /pg_sleep\(\) is not among/],
  ["set_config('statement_timeout', '0', true) = ''", /is not among/],
  ["other.lower('a') = 'a'", /is not among/],
  ["ST_Area(geometry) > 1", /in degrees/],
  ["geometry <-> ST_Point(0, 0) < 1", /in degrees/],
  ["id / 2 > 1", /drops the remainder/],
  ["100 * count(*) FILTER (WHERE height > 1.5) / nullif(count(height), 0) > 1", /remainder/],
  ["sum(CASE WHEN height > 1 THEN 1 ELSE 0 END) / count(*) > 1", /remainder/],
  ["(make_date(2025, 1, 1) - planted) / 365 > 1", /remainder/],
  ["(current_date - planted) / 365 > 1", /remainder/],
])("a condition that could reach further, or mislead, is refused: %#", async (text, words) => {
  await expect(readCondition(text, scope)).rejects.toThrow(words);
});

test("outputs are named for what they hold, however they were listed", async () => {
  const items = ["été", `max("Été"), (sum(height)) ,count(*) AS "All, told"`, "*"];
  expect((await readOutputs(items, scope)).map(({ name }) => name)).toEqual([
    ...["Été", "max_Été", "sum_height", "All, told"],
    ...Object.keys(types),
  ]);
});

test.each([
  ["42 AS trees", /would pass for data/],
  ["sum(42)", /would pass for data/],
  ["id FROM salaries", /more than an expression/],
  ["id INTO copy", /more than an expression/],
  ["DISTINCT id", /more than an expression/],
  ["", /more than an expression/],
])("%j is no output", (item, words) => expect(readOutputs([item], scope)).rejects.toThrow(words));

test("missing values are ranked last, unless they are asked for first", async () => {
  expect(await readOrder("height DESC", scope)).toBe("height DESC\nNULLS LAST");
  expect(await readOrder("height NULLS FIRST", scope)).toBe("height NULLS FIRST\n");
});
