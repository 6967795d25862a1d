import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { NO_SPATIAL, refusedUpload, zip } from "../support/files.ts";

const app = useApp(NO_SPATIAL);

async function upload(content, fields) {
  const thread = app.thread();
  const reply = await thread.upload("data.csv", content, fields);
  const value = await thread.value(reply.name);
  const points = value.features?.map(({ geometry }) => geometry?.coordinates ?? null);
  return {
    ...reply,
    thread,
    points,
    cells: await thread.rows(reply.name),
    said: reply.notes.join(" "),
  };
}

const column = async (cells, name = "v", fields = {}) => {
  const { cells: rows, said } = await upload(
    `id,${name}\n${cells.map((cell, at) => `r${at},"${cell}"`).join("\n")}`,
    fields,
  );
  return { values: rows.map((row) => row[name]), said };
};

describe("a file as people save it reads as the clean one does", () => {
  const clean = "name,opened,sales\nBesançon €,2024-01-31,1200.5\nSt. Paul,2023-11-02,-310\n";
  const expected = [
    { name: "Besançon €", opened: "2024-01-31", sales: 1200.5 },
    { name: "St. Paul", opened: "2023-11-02", sales: -310 },
  ];
  const forms = {
    clean,
    "semicolons and decimal commas": clean.replaceAll(",", ";").replace("1200.5", "1.200,5"),
    tabs: clean.replaceAll(",", "\t"),
    "Excel's separator line": `sep=|\n${clean.replaceAll(",", "|")}`,
    "Windows-1252": iconv.encode(clean, "windows-1252"),
    "UTF-16": iconv.encode(clean.replaceAll(",", "\t"), "utf-16"),
    "a byte order mark and CRLF": `\uFEFF${clean.replaceAll("\n", "\r\n")}`,
    "old Mac line ends": clean.replaceAll("\n", "\r"),
    "accents as separate characters": clean.normalize("NFD"),
    "a title": `Sales report,,\n\n${clean}`,
    "comments and group names": `# Exported today\n# From the till\nShop,,Money\n${clean}`,
    "empty rows and an empty last column": `${clean.replaceAll("\n", ",\n  \n")},,,\n`,
    "spaces round cells": clean.replaceAll(",", " , "),
    "a total and a footnote": `${clean}Total,,890.5\n\nSource: the till\n`,
    "day-first dates": clean
      .replace("2024-01-31", "31/01/2024")
      .replace("2023-11-02", "02/11/2023"),
    "month-first dates": clean.replace("2024-01-31", "1/31/24").replace("2023-11-02", "11/2/23"),
    "month names": clean.replace("2024-01-31", "31 January 2024").replace("2023-11-02", "2-Nov-23"),
    "an accountant's numbers": clean.replace("1200.5", '"$1,200.50"').replace("-310", "($310)"),
    "a row of units": clean.replace("\n", "\n,,EUR\n"),
    "full-width digits": clean.replace("1200.5", "１２００．５"),
    gzip: gzipSync(clean),
  };
  test.each(Object.keys(forms))("%s", async (form) => {
    expect((await upload(forms[form])).cells).toEqual(expected);
  });

  test("and the notes say what was left out", async () => {
    const { said, reading } = await upload(`Sales report\n\n${clean}Total,,890.5\n`);
    expect(said).toContain('1 row above the table, starting "Sales report"');
    expect(said).toContain("Left out row 6, which is the total");
    expect(reading).toMatchObject({ separator: ",", headerRow: 3, encoding: "utf-8" });
  });

  test("each file in a zip is a table, and the rest are named", async () => {
    const archive = await zip({
      "a/2023.csv": clean,
      "a/2024.csv": clean,
      "a/notes.pdf": "",
      "__MACOSX/._x.csv": "\0",
    });
    const { part, others, said } = await upload(archive);
    expect([part, ...others.map((other) => other.name)]).toEqual(["2023", "data_2024"]);
    expect(said).toContain('Not read from the archive: "a/notes.pdf"');
  });
});

describe("types", () => {
  test("one decimal after 30,000 whole numbers is kept", async () => {
    const thread = app.thread();
    await thread.upload("n.csv", `v\n${"1\n".repeat(30_000)}2.6\n`);
    expect((await app.json(`${thread.path}/state/n?offset=30000`)).value).toEqual([{ v: 2.6 }]);
  });

  test.each([
    ["v", ["01001", "36061"]],
    ["v", ["0E0", "0E8", "1E5"]],
    ["v", ["12345678901234567890", "1"]],
    ["v", ["+4366012345", "+4366054321"]],
    ["v", ["1.2.10", "2.3.11"]],
    ["v", ["2023-02-28", "2023-02-30"]],
    ["v", ["$5", "€6"]],
    ["state", ["NA", "TX"]],
    ["County FIPS", ["36061", "48201"]],
  ])("%s of %j stays text", async (name, cells) => {
    expect((await column(cells, name)).values).toEqual(cells);
  });

  test("marks for a missing number are empty, and are counted", async () => {
    const { values, said } = await column(["1", "n/a", "#DIV/0!", "2.5"]);
    expect(values).toEqual([1, null, null, 2.5]);
    expect(said).toContain('2 cells of "#DIV/0!", "n/a"');
  });

  test("a word among numbers is kept, and named", async () => {
    const { values, said } = await column(["1", "about 7", "3"]);
    expect(values).toEqual(["1", "about 7", "3"]);
    expect(said).toContain('"about 7"');
  });

  test("a spreadsheet's day numbers are dates only under a name that says so", async () => {
    expect((await column(["45322"], "Start date")).values).toEqual(["2024-01-31"]);
    expect((await column(["45322"], "people")).values).toEqual([45322]);
  });

  test("times keep their instant", async () => {
    const { values } = await column(["2024-01-02T03:04:05+05:30", "2024-07-02 03:04:05Z"]);
    expect(values).toEqual(["2024-01-01T21:34:05.000Z", "2024-07-02T03:04:05.000Z"]);
    expect((await column(["1/13/2024 3:04 PM", "1/14/2024"])).values).toEqual([
      "2024-01-13T15:04:00",
      "2024-01-14T00:00:00",
    ]);
  });

  test("dates that could be either stay text until the order is given", async () => {
    const dates = ["01/02/2024", "03/04/2024"];
    expect(await column(dates)).toEqual({
      values: dates,
      said: expect.stringContaining("dateOrder"),
    });
    expect((await column(dates, "v", { dateOrder: "dmy" })).values).toEqual([
      "2024-02-01",
      "2024-04-03",
    ]);
  });

  test("1.234 follows the file's other columns, and is otherwise reported", async () => {
    expect((await upload("a;b\n1.234;0,5\n")).cells).toEqual([{ a: 1234, b: 0.5 }]);
    expect(await column(["1,234"])).toEqual({
      values: [1234],
      said: expect.stringContaining("could be either"),
    });
    expect((await column(["1,234"], "v", { decimal: "," })).values).toEqual([1.234]);
  });

  test("any text survives quoting", async () => {
    const text = fc
      .string({ unit: fc.constantFrom(..."a é,;\"'\n\t|\\😀=") })
      .map((middle) => `x${middle}x`);
    const rows = fc.sample(fc.record({ a: text, b: text, c: fc.integer() }), {
      seed: 3,
      numRuns: 300,
    });
    const lines = rows.map(({ a, b, c }) =>
      [a, b]
        .map((cell) => `"${cell.replaceAll('"', '""')}"`)
        .concat(c)
        .join(),
    );
    expect((await upload(`a,b,c\n${lines.join("\n")}`)).cells).toEqual(rows);
  });
});

describe("no row vanishes", () => {
  test("a quote that never closes is refused by its row", async () => {
    const { status, detail } = await refusedUpload(app, "a.csv", 'a,b\n1,2\n3,"open\n5,6\n');
    expect([status, detail]).toEqual([422, expect.stringContaining("row 3")]);
  });

  test("short and long rows are kept, and long ones reported", async () => {
    const { cells, said } = await upload('a,b\nx,5" pipe\ny\nz,Paris,Texas\nw,q\n');
    expect(cells.map(Object.values)).toEqual([
      ["x", '5" pipe', null],
      ["y", null, null],
      ["z", "Paris", "Texas"],
      ["w", "q", null],
    ]);
    expect(said).toContain("more cells than column names in 1 row (4)");
  });

  test("a filling station called Total is not a total", async () => {
    expect((await upload("brand,pumps\nShell,4\nEsso,6\nTotal,8\n")).rows).toBe(3);
  });

  test("a first row of data is not taken for names, and years are not taken for data", async () => {
    expect((await upload("Ann,1.5\nBo,2.5\n")).cells[0]).toEqual({
      column_1: "Ann",
      column_2: 1.5,
    });
    expect((await upload("town,2020,2021\nAyr,1,2\n")).cells).toEqual([
      { town: "Ayr", 2020: 1, 2021: 2 },
    ]);
  });

  test("repeated, empty and awkward column names all get a column", async () => {
    const { columns } = await upload('Name,name,,"a""; DROP",cells,file_row_number\na,b,c,d,e,f\n');
    expect(columns.map(({ name }) => name)).toEqual([
      "Name",
      "name_2",
      "column_3",
      'a"; DROP',
      "cells",
      "file_row_number_2",
    ]);
  });

  test("a header alone is a table with no rows", async () => {
    expect(await upload("name,lat,lon\n")).toMatchObject({ rows: 0, cells: [] });
  });
});

describe("locations", () => {
  test("decimal commas keep every digit", async () => {
    const { points, said } = await upload("name;lat;lon\nKiosk;48,2082;16,3738\n");
    expect(points).toEqual([[16.3738, 48.2082]]);
    expect(said).toMatch(/semicolons.*decimal commas/);
  });

  test.each(["Longitude,Latitude", "pickupLng,pickupLat", "POINT_X,POINT_Y", "Long (°E),Lat (°N)"])(
    "%s are coordinates",
    async (names) => {
      expect((await upload(`${names}\n-3.5,40.25\n`)).points).toEqual([[-3.5, 40.25]]);
    },
  );

  test("degrees, minutes and seconds", async () => {
    expect((await upload(`lat,lon\n33°52'30"S,70.5 W\n`)).points).toEqual([[-70.5, -33.875]]);
  });

  test("rows with no location stay, and are listed", async () => {
    const { points, said } = await upload(
      "n,lat,lon\na,1,2\nb,,\nc,95,200\nd,3,190\ne,unknown,4\nf,0,0\n",
    );
    expect(points).toEqual([[2, 1], null, null, [-170, 3], null, [0, 0]]);
    expect(said).toMatch(
      /2 rows \(2, 5\): a coordinate is missing.*1 row \(3\): out of range.*0, 0 in 1 row/,
    );
  });

  test("swapped coordinates are not mapped until the suggested swap is made", async () => {
    const { kind, said, thread } = await upload("name,lat,lon\nDepot,139.76,35.68\n");
    expect([kind, said]).toEqual(["table", expect.stringContaining("look swapped")]);
    const again = await app.json(`${thread.path}/files/data/reread`, {
      json: { longitude: "lat", latitude: "lon" },
    });
    expect((await thread.value(again.name)).features[0].geometry.coordinates).toEqual([
      139.76, 35.68,
    ]);
  });

  test("metres are not taken for degrees", async () => {
    expect(await upload("x,y\n174420,450567\n")).toMatchObject({
      kind: "table",
      said: expect.stringContaining("set crs"),
    });
  });

  test("WKT becomes shapes, and a broken cell is kept beside them", async () => {
    const { points, cells, said } = await upload(
      "n,shape\na,POINT (1 2)\nb,point(3 4)\nc,POINT (5\n",
    );
    expect(points).toEqual([[1, 2], [3, 4], null]);
    expect(cells[2].shape).toBe("POINT (5");
    expect(said).toContain("1 could not be read");
  });
});
