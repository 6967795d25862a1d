import { describe, expect, it } from "vitest";
import { binsByColor, recolor, restyle } from "../../src/map/gibs-colors.ts";
import { resolveTime, stepTime, timesBetween } from "../../src/map/gibs-time.ts";

const layer = (...periods) => ({ dated: true, periods });
const daily = layer("2020-09-01/2020-09-11/P1D", "2020-09-14/2020-09-30/P1D");
const monthly = layer("2024-06-01/2025-04-01/P1M", "2025-04-08/2025-04-08/P1M");
const composite = layer("2019-01-01/2019-12-19/P16D", "2020-01-01/2020-12-18/P16D");
const subdaily = layer("2024-03-05T06:00:00Z/2024-03-06T23:50:00Z/PT10M");

describe("a layer's dates", () => {
  it.each([
    [daily, "2020-09-11T23:59:00Z", "2020-09-11"],
    [monthly, "2025-02-28", "2025-02-01"],
    [monthly, "2025-04-09", "2025-04-08"],
    [composite, "2020-01-20", "2020-01-17"],
    [composite, "2020-01-02", "2020-01-01"],
    [subdaily, "2024-03-05T14:29:00+01:00", "2024-03-05T13:20:00Z"],
    [subdaily, "2024-03-05", "2024-03-05T06:00:00Z"],
    [layer("2012-01-01/2016-01-01/P4Y"), "2015-06-01", "2012-01-01"],
  ])("snap back to the image that covers a time, case %#", (dated, wanted, time) => {
    expect(resolveTime(dated, wanted)).toEqual({ available: true, time });
  });

  it("name the nearest images of a day that has none", () => {
    expect(resolveTime(daily, "2020-09-12")).toEqual({
      available: false,
      before: "2020-09-11",
      after: "2020-09-14",
    });
    expect(resolveTime(daily, "2021-01-01")).toEqual({ available: false, before: "2020-09-30" });
  });

  it("step by the layer's own period, across gaps", () => {
    expect(stepTime(daily, "2020-09-11", 1)).toBe("2020-09-14");
    expect(stepTime(monthly, "2025-01-15", -1)).toBe("2024-12-01");
    expect(stepTime(daily, "2020-09-01", -1)).toBeUndefined();
  });

  it("are listed for a range, with its gaps", () => {
    expect(timesBetween(daily, "2020-09-10", "2020-09-14", 9)).toEqual({
      times: ["2020-09-10", "2020-09-11", "2020-09-14"],
      total: 3,
      gaps: [["2020-09-11", "2020-09-14"]],
    });
    expect(timesBetween(composite, "2019-12-01", "2020-01-20", 9).gaps).toEqual([]);
  });

  it("are thinned evenly, without ever listing them all", () => {
    const everySecond = layer("2000-01-01T00:00:00Z/2020-01-01T00:00:00Z/PT1S");
    expect(timesBetween(everySecond, "1990-01-01", "2030-01-01", 3)).toMatchObject({
      times: ["2000-01-01T00:00:00Z", "2009-12-31T12:00:00Z", "2020-01-01T00:00:00Z"],
      total: 7305 * 86_400 + 1,
    });
  });
});

describe("restyling", () => {
  const edges = [0, 1, 2, 3, 10, 100];
  const bins = [1, 2, 3, 4, 5].map((n) => ({
    color: `#00000${n}`,
    label: "",
    low: edges[n - 1],
    high: edges[n],
  }));
  const classes = {
    kind: "classification",
    bins: [{ color: "#000009", label: "Cloud", low: null, high: null }],
  };
  const colormaps = [classes, { kind: "continuous", minLabel: "0", maxLabel: "100", bins }];

  function painted(styling) {
    const rgba = Uint8Array.from([1, 2, 3, 4, 5, 9].flatMap((blue) => [0, 0, blue, 255]));
    recolor(rgba, restyle(colormaps, styling).swaps);
    return Buffer.from(rgba)
      .toString("hex")
      .match(/.{8}/g)
      .map((pixel) => (pixel.endsWith("00") ? null : pixel.slice(0, 6)));
  }

  it("spreads a palette by a bin's place and not its value, and leaves classes alone", () => {
    expect(painted({ palettes: ["cb_safe_1"] })).toEqual([
      "440154",
      "3b528b",
      "21918c",
      "5ec962",
      "fde725",
      "000009",
    ]);
  });

  it("hides what lies outside the limits, and relabels the legend", () => {
    expect(painted({ min: 1, max: 10 })).toEqual([
      null,
      "000002",
      "000003",
      "000004",
      null,
      "000009",
    ]);
    expect(restyle(colormaps, { min: 1, max: 10 }).colormaps[1]).toMatchObject({
      minLabel: "1",
      maxLabel: "10",
    });
  });

  it("squashes the whole palette between the limits", () => {
    const limits = { min: 1, max: 10, squash: true };
    expect(painted(limits).slice(1, 4)).toEqual(["000001", "000003", "000005"]);
    expect(painted({ ...limits, palettes: ["cb_safe_1"] }).slice(1, 4)).toEqual([
      "440154",
      "21918c",
      "fde725",
    ]);
  });

  it("has nothing to swap when nothing is asked", () => {
    expect(restyle(colormaps, { squash: true, palettes: ["constructor"] }).swaps.size).toBe(0);
  });

  it("reads a colour that two bins share as both", () => {
    const shared = { bins: [bins[0], { ...bins[1], color: bins[0].color }] };
    expect(binsByColor(shared).get(1)).toMatchObject({ low: 0, high: 2 });
  });
});
