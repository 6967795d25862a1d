import { describe, expect, it } from "vitest";
import { LOCAL_USER } from "../../../src/state/threads.ts";
import { visualizationOf } from "../../../src/toolsets/dashboard/visualization.ts";
import { useApp } from "../../support/app.ts";
import { point, table, useFolder } from "../../support/sql.ts";

const app = useApp({ DUCKDB_EXTENSION_DIR: useFolder() });
const FLOWS = [
  { day: 1, flow: 5, type: "river" },
  { day: 1, flow: 2, type: "creek" },
  { day: 2, flow: 6, type: "river" },
];
const FIELDS = { x_field: "day", y_field: "flow" };

async function make(tool, parameters, thread = app.thread()) {
  const { stored } = await thread.call(tool, parameters);
  return thread.value(Object.values(stored)[0]);
}

describe("create_plotly_chart", () => {
  it.each([[FLOWS], [{ data: FLOWS }], [{ rows: FLOWS }], [JSON.stringify({ records: FLOWS })]])(
    "pivots records, even with a column called type: %j",
    async (data) => {
      const figure = await make("create_plotly_chart", { data, ...FIELDS, series_field: "type" });
      expect(figure.data).toEqual([
        { x: [1, 2], y: [5, 6], type: "scatter", mode: "lines", name: "river" },
        { x: [1], y: [2], type: "scatter", mode: "lines", name: "creek" },
      ]);
    },
  );

  it('passes traces through, and reads "None" and JSON text', async () => {
    const data = [{ type: "pie", values: [1, 2], labels: ["a", "b"] }];
    const given = { data, data_uri: "None", layout: '{"showlegend": false}', config: "None" };
    expect(await make("create_plotly_chart", given)).toEqual({
      data,
      layout: { showlegend: false },
      config: {},
    });
  });

  it("costs the model the same for 240 rows as for 240,000", async () => {
    const thread = app.thread();
    const lengths = [];
    for (const rows of [240, 240_000]) {
      const name = await table(thread, `SELECT range AS day, 1 AS flow FROM range(${rows})`);
      const { text, stored } = await thread.call("create_plotly_chart", {
        data_uri: `@state:${name}`,
        ...FIELDS,
      });
      expect((await thread.value(stored.figure)).data[0].x).toHaveLength(rows);
      lengths.push(text.length);
    }
    expect(lengths[1] - lengths[0]).toBe(",000".length);
  });

  it.each([
    [{ data: FLOWS, data_uri: "rows_1", ...FIELDS }, /not both/],
    [FIELDS, /Give data or data_uri/],
    [{ data: [], ...FIELDS }, /no rows/],
    [{ data: FLOWS }, /Set x_field and y_field.*day, flow, type/],
    [{ data_uri: "mcp+cache://chat/abcd1234", ...FIELDS }, /not resolved.*"fix_hint"/],
  ])("refuses %j", async (parameters, advice) => {
    const result = await app.thread().attempt("create_plotly_chart", parameters);
    expect(result).toMatchObject({ error: "invalid_args", text: expect.stringMatching(advice) });
  });
});

describe("create_data_table", () => {
  it("stacks several handles, without their shapes, and records them", async () => {
    const thread = app.thread();
    const names = [
      await table(thread, `SELECT 1 AS a, ${point(1, 2)} AS geometry`),
      await table(thread, "SELECT 2 AS b"),
    ];
    for (const data_uri of [names.map((name) => `@state:${name}`), JSON.stringify(names)]) {
      expect(await make("create_data_table", { data_uri }, thread)).toEqual([
        { a: 1, b: null },
        { a: null, b: 2 },
      ]);
      expect((await thread.values()).at(-1).origin.inputs).toEqual(names);
    }
  });

  it("has the form that TethysDash takes", async () => {
    const thread = app.thread();
    await thread.call("create_data_table", { data: { rows: FLOWS }, title: "Flows", w: "30" });
    const { values } = await app.services.threads.open(LOCAL_USER, thread.id);
    expect(await visualizationOf(await values.get("table_1"), values)).toEqual({
      source: "Inline Table",
      vizType: "table",
      uuid: expect.any(String),
      inlineData: { title: "Flows", data: FLOWS },
      w: 30,
      h: 35,
    });
  });
});

describe("create_card", () => {
  it.each([
    [undefined, []],
    [42, [{ value: "42" }]],
    [
      '[{"label": "Peak", "value": 0, "color": "red"}]',
      [{ label: "Peak", value: "0", color: "red" }],
    ],
    [
      { peak: 6, low: null },
      [
        { label: "peak", value: "6" },
        { label: "low", value: "no data" },
      ],
    ],
  ])("makes figures of %j", async (data, figures) => {
    expect(await make("create_card", { title: "Flow", data })).toEqual({
      title: "Flow",
      data: figures,
    });
  });

  it("takes labels and values from a stored table", async () => {
    const thread = app.thread();
    const data_uri = await table(thread, "VALUES ('river', 11), ('creek', 2)");
    expect((await make("create_card", { data_uri }, thread)).data).toEqual([
      { label: "river", value: "11" },
      { label: "creek", value: "2" },
    ]);
    const byYear = await table(thread, `FROM (VALUES ('river', 11), ('creek', 2)) t(kind, "2024")`);
    expect((await make("create_card", { data_uri: byYear }, thread)).data[0]).toEqual({
      label: "river",
      value: "11",
    });
  });
});
