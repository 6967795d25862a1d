import { lab } from "d3-color";
import { describe, expect, it } from "vitest";
import { useApp } from "../../../support/app.ts";
import { point, table, useFolder } from "../../../support/sql.ts";

const app = useApp({ DUCKDB_EXTENSION_DIR: useFolder() });
const VALUES = "[1, 2, 3, 4, 11, 12, 14, 30, 31, 33, 35, 90, 100, NULL]";

async function layerOf(values = VALUES, thread = app.thread()) {
  const layer = await table(
    thread,
    `SELECT unnest(${values}) AS v, 'a' AS name, ${point(1, 2)} AS geometry`,
  );
  const entry = async () =>
    (await thread.map()).intent["plumbline:layers"].find(({ id }) => id === layer);
  async function show(request) {
    const { text, detail } = await thread.attempt("show_layer", { layer, ...request });
    return { text, detail, ...(await entry())?.style };
  }
  return { thread, layer, entry, show };
}

describe("show_layer", () => {
  // Quantiles from NumPy. Jenks' classes from jenkspy end at 4, 14, 35 and 100.
  it.each([
    [{ method: "quantile", classes: 4 }, [1, 4, 14, 33, 100], [3, 3, 3, 4]],
    [{ method: "equal", classes: 3 }, [1, 34, 67, 100], [10, 1, 2]],
    [{ method: "natural", classes: 4 }, [1, 11, 30, 90, 100], [4, 3, 4, 2]],
    [{ breaks: "50, 0, 12" }, [1, 12, 50, 100], [5, 6, 2]],
    [{ breaks: [-5, 200] }, [-5, -5, 200, 200], [0, 13, 0]],
  ])("classes by %j, and keeps no data apart from zero", async (request, breaks, counts) => {
    const { color, text } = await (await layerOf()).show({ color_by: "V", ...request });
    expect(color).toMatchObject({ type: "graduated", field: "v", breaks });
    expect(new Set([...color.colors, color.noData]).size).toBe(breaks.length);
    expect([...text.matchAll(/: (\d+) rows?/g)].map(([, rows]) => Number(rows))).toEqual([
      ...counts,
      1,
    ]);
  });

  it("still tells values apart when most are tied, and copes when all are", async () => {
    const tied = await (await layerOf("[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 7]")).show({
      color_by: "v",
    });
    expect(tied.color).toMatchObject({ method: "natural", breaks: [0, 1, 7, 7] });
    const same = await (await layerOf("[5, 5, 'nan'::DOUBLE]")).show({ color_by: "v" });
    expect(same.text).toContain("- 5: 2 rows\n- No data (grey): 1 row");
  });

  it("finds natural breaks among many values", async () => {
    const values = "[i % 3 * 1000 + i % 7 FOR i IN range(60000)]";
    const { color } = await (await layerOf(values)).show({
      color_by: "v",
      method: "natural",
      classes: 3,
    });
    expect(color.breaks).toEqual([0, 1000, 2000, 2006]);
  });

  it("starts a class at its first value, however many digits that has", async () => {
    const values = "[66.51941645783297, 67.5938197780369, 84.87281432339945, 85.88577467405857]";
    const { show } = await layerOf(`${values}::DOUBLE[]`);
    const { text } = await show({ color_by: "v", method: "natural", classes: 4 });
    expect(text.match(/: 1 row/g)).toHaveLength(4);
  });

  it("gives few values no empty class, and gains and losses no class in common", async () => {
    const values = [-7.25, -0.004, 0.30004, 0.30009, 1234.5678];
    const { show } = await layerOf(`[${values}]::DOUBLE[]`);
    for (const method of ["quantile", "natural", "equal"]) {
      const { color } = await show({ color_by: "v", method, classes: 9, palette: "blue_red" });
      expect(color.breaks).toContain(0);
      const used = new Set(
        values.map((v) => color.breaks.slice(1, -1).filter((at) => v >= at).length),
      );
      if (method !== "equal") expect(used.size).toBe(color.colors.length);
    }
  });

  it.each(["blues", "blue_red"])("keeps %s apart from the colour of the sea", async (palette) => {
    const { color } = await (await layerOf()).show({ color_by: "v", classes: 9, palette });
    const sea = lab("#d8e4e8");
    for (const { l, a, b } of color.colors.map((one) => lab(one))) {
      expect(Math.hypot(l - sea.l, a - sea.a, b - sea.b)).toBeGreaterThan(10);
    }
  });

  it("turns a diverging palette at zero", async () => {
    const { show } = await layerOf("[-9, 50]");
    const { color } = await show({ color_by: "v", breaks: [0, 10, 20], palette: "blue_red" });
    const isBlue = color.colors.map((hex) => hex.slice(5, 7) > hex.slice(1, 3));
    expect(isBlue).toEqual([true, false, false, false]);
  });

  it("colours the commonest categories, and accounts for the rest", async () => {
    const { show } = await layerOf("['k' || (i % 10) FOR i IN range(11)] || ['', NULL]");
    const { color, text } = await show({ color_by: "v" });
    expect(color.classes.map(({ value }) => value).join("")).toBe("k0k1k2k3k4k5k6k7");
    expect(text).toMatch(/k0: 2 rows.*All others: 2 rows\n- No data \(grey\): 2 rows/s);
  });

  it("changes only what is asked for", async () => {
    const { show } = await layerOf();
    await show({ color_by: "v", palette: "greens", classes: 3, size_by: "v" });
    await show({ label_by: "name" });
    expect(await show({ method: "equal" })).toMatchObject({
      color: { field: "v", palette: "greens", breaks: [1, 34, 67, 100] },
      size: { field: "v", min: 1, max: 100 },
      label: { field: "name" },
    });
    expect((await show({ method: "heat", color_by: "v" })).color.weight).toEqual({
      field: "v",
      max: 100,
    });
    expect((await show({ color: "Dark Orange" })).color).toEqual({
      type: "single",
      color: "#ff8c00",
    });
  });

  it("puts two layers on one scale", async () => {
    const before = await layerOf("[0, 10]");
    await before.show({ color_by: "v", method: "equal", classes: 2 });
    const after = await layerOf("[30, 40]", before.thread);
    const { color } = await after.show({ same_scale_as: before.layer });
    expect(color.breaks).toEqual([0, 20, 40]);
    expect((await before.entry()).style.color).toEqual(color);
  });

  it("hides, shows again and removes", async () => {
    const { show, entry } = await layerOf();
    await show({ color: "teal" });
    await show({ action: "hide" });
    expect(await entry()).toMatchObject({ visible: false });
    await show({ title: "Again" });
    expect(await entry()).toMatchObject({
      visible: true,
      title: "Again",
      style: { color: { color: "#008080" } },
    });
    await show({ action: "remove" });
    expect(await entry()).toBeUndefined();
  });

  it("leaves the map alone when a request is wrong, and says why", async () => {
    const { thread, show } = await layerOf("[NULL::INT]");
    const { revision } = await thread.map();
    expect((await show({ color_by: "nam" })).detail).toMatch(/It has: name/);
    expect((await show({ color_by: "name", method: "quantile" })).detail).toMatch(/not a number/);
    expect((await show({ color_by: "v" })).detail).toMatch(/no value in any row/);
    expect((await show({ method: "equal" })).detail).toMatch(/Name a column in color_by/);
    expect((await show({ color: "url(x)" })).detail).toMatch(/not a colour/);
    expect((await show({ layer: await table(thread, "SELECT 1") })).text).toMatch(
      /no geometry.*Join it/,
    );
    expect((await thread.map()).revision).toBe(revision);
  });

  it("works a style out for the page without changing the map", async () => {
    const { thread, layer, entry } = await layerOf();
    const json = { color_by: "v", method: "equal", classes: 3 };
    const { style } = await app.json(`${thread.path}/values/${layer}/style`, { json });
    expect(style.color.breaks).toEqual([1, 34, 67, 100]);
    expect((await entry()).style).toBeUndefined();
  });
});
