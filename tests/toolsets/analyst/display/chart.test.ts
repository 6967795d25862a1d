import { parse, View } from "vega";
import { compile } from "vega-lite";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { useApp } from "../../../support/app.ts";
import { table, useFolder } from "../../../support/sql.ts";

const app = useApp({ DUCKDB_EXTENSION_DIR: useFolder() });
const TOWNS = `FROM (VALUES ('Metz', 30, 1.5, 'east'), ('Brest', 20, 2.5, 'west'), ('Albi', 10, 4, 'west'))
  t(name, "pop.2020", "area [km2]", side)`;

/** Charts, then draws with Vega as the page does. */
async function draw(parameters, thread = app.thread()) {
  const { stored, text } = await thread.call("chart", parameters);
  const bound = await app.json(`${thread.path}/values/${stored.spec}/chart`);
  const view = await new View(parse(compile(bound.spec).spec), { renderer: "none" }).runAsync();
  const leaves = (node) => (node.role === "mark" ? node.items : (node.items ?? []).flatMap(leaves));
  return { ...bound, text, stored, svg: await view.toSVG(), marks: leaves(view.scenegraph().root) };
}

describe("chart", () => {
  it("draws bars for columns with dots and brackets, in the SQL's order, under their real names", async () => {
    const { marks, svg, spec, table, stored } = await draw({ sql: TOWNS });
    const bars = marks.toSorted((a, b) => a.x - b.x);
    expect(bars.map(({ height }) => Math.round((30 * height) / bars[0].height))).toEqual([
      30, 20, 10,
    ]);
    expect(svg).toContain(">pop.2020<");
    expect(bars[0].tooltip).toEqual({ name: "Metz", "pop.2020": "30" });
    expect(spec.data.values.map((row) => row._row)).toEqual([0, 1, 2]);
    expect(table).toBe(stored.rows);
  });

  it.each([
    [{ mark: "scatter", x: "area [km2]", y: "POP.2020", series: "side" }, 3],
    [{ mark: "bar", x: "pop.2020", y: "name" }, 3],
    [{ mark: "bar", x: "name", y: "pop.2020", series: "side" }, 3],
    [{ mark: "pie" }, 3],
    [{ mark: "histogram" }, 3],
    [{ mark: "heatmap", x: "name", y: "side", series: "pop.2020" }, 3],
    [{ mark: "line" }, 6],
    [{ mark: "area" }, 3],
  ])("draws %j", async (request, expected) => {
    const { marks, svg } = await draw({ sql: TOWNS, ...request });
    expect(marks).toHaveLength(expected);
    expect(svg).not.toMatch(/NaN|undefined/);
  });

  it("is not upset by quotes in a name, or names that JavaScript reserves", async () => {
    for (const name of ['a "b" \\ c\\', "it's", "constructor", "__proto__", "_row", "人口"]) {
      const sql = `SELECT 'x' AS label, 7 AS "${name.replaceAll('"', '""')}"`;
      const { marks } = await draw({ sql });
      expect(marks[0].height, name).toBeGreaterThan(100);
    }
  });

  it("binds a model's spec to the real rows, and never to rows that it wrote", async () => {
    const spec = {
      data: { values: [{ name: "Invented", "pop.2020": 99 }] },
      usermeta: { embedOptions: { loader: { baseURL: "/" } } },
      transform: [{ calculate: "datum['pop.2020'] / datum['area [km2]']", as: "density" }],
      mark: "text",
      encoding: { y: { field: "pop\\.2020" }, text: { field: "density", type: "quantitative" } },
    };
    const chart = await draw({ sql: TOWNS, spec: JSON.stringify(spec) });
    expect(chart.marks.map(({ text }) => text)).toEqual(["20", "8", "2.5"]);
    expect(JSON.stringify(chart.spec)).not.toMatch(/Invented|embedOptions/);
  });

  it.each([
    ["DATE '2025-03-01'", {}],
    ["TIMESTAMP '2025-03-01 00:00'", { mark: "bar" }],
    [
      "DATE '2025-03-01'",
      { spec: { mark: "bar", encoding: { x: { field: "day", timeUnit: "yearmonth" } } } },
    ],
    [
      "'2025-03-01'",
      { spec: { mark: "point", encoding: { x: { field: "day", type: "temporal" } } } },
    ],
  ])("keeps %s in March for a reader in Denver", async (day, request) => {
    vi.stubEnv("TZ", "America/Denver");
    onTestFinished(() => vi.unstubAllEnvs());
    expect(new Date("2025-03-01").getMonth()).toBe(1);
    const { svg } = await draw({ sql: `SELECT ${day} AS day, 4 AS n`, ...request });
    expect(svg).toContain("Mar");
    expect(svg).not.toContain("Feb");
  });

  it("charts a stored table by handle, at a cost to the model that does not grow", async () => {
    const thread = app.thread();
    const name = await table(
      thread,
      "SELECT range AS x, range * 2 AS y, 'unused' AS note FROM range(30000)",
    );
    const { stored, text } = await thread.call("chart", { sql: `@state:${name}`, x: "x", y: "y" });
    expect(text.length).toBeLessThan(200);
    expect((await thread.value(stored.spec)).data).toEqual({ name });
    const { spec } = await app.json(`${thread.path}/values/${stored.spec}/chart`);
    expect(spec.data.values.at(-1)).toEqual({ _row: 29_999, x: 29_999, y: 59_998 });
  });

  const bar = { mark: "bar", encoding: { x: { field: "name" } } };
  it.each([
    { ...bar, data: { url: "/health" } },
    { layer: [{ ...bar, data: { url: "/health" } }] },
    { ...bar, transform: [{ lookup: "name", from: { data: { url: "/health" }, key: "a" } }] },
    { mark: "image", encoding: { url: { field: "name" } } },
    { mark: { type: "bar", href: "javascript:alert(1)" } },
    { ...bar, transform: [{ calculate: "event.view.alert(1)", as: "a" }] },
    { ...bar, transform: [{ filter: { not: "datum.name.constructor" } }] },
    { ...bar, transform: [{ filter: { and: ["warn(1)"] } }] },
    { ...bar, title: { text: { signal: "warn(1)" } } },
    { ...bar, params: [{ name: "p", select: { type: "point", on: "click[event.view]" } }] },
    { ...bar, params: [{ name: "p", bind: { element: "body" } }] },
    { mark: "text", encoding: { text: { field: "pop.2020", format: '") + warn("' } } },
    { mark: "banana" },
  ])("refuses the spec %j", async (spec) => {
    expect((await app.thread().attempt("chart", { sql: TOWNS, spec })).error).toBe("invalid_spec");
  });

  it.each([
    [{ sql: TOWNS, y: "pop" }, /no column "pop"\. It has: pop\.2020/],
    [{ sql: TOWNS, spec: { mark: "bar", encoding: { x: { field: "nome" } } } }, /no column "nome"/],
    [{ sql: TOWNS, mark: "constructor" }, /Use one of bar, line/],
    [{ sql: `${TOWNS} LIMIT 0` }, /no rows/],
    [{ sql: "FROM range(250001)" }, /Aggregate/],
  ])("says what is wrong with %j", async (parameters, advice) => {
    expect((await app.thread().attempt("chart", parameters)).detail).toMatch(advice);
  });
});
