import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { loadConfig } from "../../../src/config/index.ts";
import { openEngine } from "../../../src/duckdb/engine.ts";
import { mayMeet } from "../../../src/sources/links/services/parquet/pruning.ts";
import { bind } from "../../../src/sources/links/where/bind.ts";
import { DUCKDB, inAnyZone, rewrite, toSql } from "../../../src/sources/links/where/condition.ts";
import { parseWhere } from "../../../src/sources/links/where/parse.ts";
import { isolatedSettings } from "../../support/settings.ts";

const { env, remove } = await isolatedSettings();
const engine = await openEngine(loadConfig(env, env.DATA_DIR));
afterAll(() => engine.close().then(remove));

const FIELDS = [
  { name: "n", type: "number" },
  { name: "Kind of", type: "text" },
  { name: "day", type: "date" },
];
const ROWS = `FROM (VALUES (NULL), (-1), (0), (1.5), (3)) AS a(n), (VALUES (NULL), ('a'), ('Ab'), ('o''k')) AS b("Kind of"),
  (VALUES (NULL), (TIMESTAMP '2024-01-01'), ('2024-01-02 23:00'), ('2024-01-09')) AS c(day)`;

const compared = (column, ...values) => {
  const value = fc.constantFrom(...values);
  const operator = fc.constantFrom("=", "<>", "!=", "<", "<=", ">", ">=");
  const not = fc.constantFrom("", "NOT ");
  return fc.oneof(
    fc.tuple(operator, value).map((parts) => `${column} ${parts.join(" ")}`),
    fc.tuple(value, operator).map((parts) => `${parts.join(" ")} ${column}`),
    fc.tuple(not, value, value).map(([is, a, b]) => `${column} ${is}IN (${a}, ${b})`),
    fc.tuple(not, value, value).map(([is, a, b]) => `${column} ${is}BETWEEN ${a} AND ${b}`),
    not.map((is) => `${column} IS ${is}NULL`),
  );
};
const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      compared("N", "-1", "1.5", "2"),
      compared('"kind of"', "'a'", "'o''k'"),
      compared("day", "'2024-01-01'", "DATE '2024-01-09'", "'2024-01-02 23:00'"),
      fc.constantFrom(
        `"Kind of" ILIKE 'a%'`,
        `"Kind of" NOT LIKE '_b'`,
        `lower("Kind of") = lower('AB')`,
      ),
    ),
    tie("condition").map((inner) => `NOT (${inner})`),
    fc
      .tuple(tie("condition"), fc.constantFrom("AND", "OR"), tie("condition"))
      .map(([a, join, b]) => `(${a}) ${join} (${b})`),
  ),
}));

test("a condition keeps its meaning, and what is sent on or skipped by it loses no row", async () => {
  const agrees = async (text) => {
    const bound = bind(await parseWhere(engine, text), FIELDS);
    const widened = rewrite(bound, inAnyZone);
    const rows =
      await engine.rows(`SELECT n::DOUBLE AS n, coalesce(${text}, false) AS meant, coalesce(${toSql(bound, DUCKDB)}, false) AS kept,
      coalesce(${widened ? toSql(widened, DUCKDB).replaceAll('"day"', "(day - INTERVAL 12 HOURS)") : true}, false) AS sent ${ROWS}`);
    const isRead = ({ n }) => n === null || mayMeet(bound, { n: [n, n] });
    expect(
      rows.filter((row) => row.kept !== row.meant || (row.meant && !(row.sent && isRead(row)))),
    ).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(condition, agrees), { seed: 21, numRuns: 60 });
});
