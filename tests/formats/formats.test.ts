import { describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import {
  box,
  collection,
  feature,
  NO_SPATIAL,
  point,
  polygon,
  refusedUpload,
  workbook,
  zip,
} from "../support/files.ts";

const app = useApp(NO_SPATIAL);

async function upload(name, content) {
  const thread = app.thread();
  const reply = await thread.upload(name, await content);
  const shapes = (await thread.value(reply.name)).features?.map(({ geometry }) => geometry);
  return {
    ...reply,
    thread,
    shapes,
    cells: await thread.rows(reply.name),
    said: reply.notes.join(" "),
  };
}

describe("XLSX", () => {
  test("every sheet is a value, and the data takes the file's name from a sheet of notes", async () => {
    const sheets = {
      "Read me": [["About"], ["Made up"]],
      Shops: [
        ["name", "lat", "lon"],
        ["A", 1, 2],
      ],
      Empty: [],
      Staff: [
        ["name", "age"],
        ["Bo", 41],
      ],
    };
    const { name, kind, part, others } = await upload("Firm.xlsx", workbook(sheets));
    expect([name, kind, part]).toEqual(["firm", "layer", "Shops"]);
    expect(others.map((other) => [other.name, other.rows])).toEqual([
      ["firm_staff", 1],
      ["firm_read_me", 1],
    ]);
  });

  test("a cell reads as it is shown: zeros, dates, times and the results of formulas", async () => {
    const rows = [
      ["Evictions, 2024"],
      [],
      [null, "county", "day", "at", "clock", "rate", "sum", "pending"],
      [
        null,
        { value: 1001, format: "00000" },
        { value: 45322, format: "m/d/yy" },
        { value: 45322.75, format: "d mmm yyyy h:mm" },
        { value: 0.5, format: "h:mm" },
        { value: 1.234, format: '0.0 "days"' },
        { formula: "1+1", value: 2 },
        { formula: "A1" },
      ],
    ];
    const { cells, said } = await upload("a.xlsx", workbook({ Sheet1: rows }));
    expect(cells).toEqual([
      {
        county: "01001",
        day: "2024-01-31",
        at: "2024-01-31T18:00:00",
        clock: "12:00:00",
        rate: 1.234,
        sum: 2,
        pending: null,
      },
    ]);
    expect(said).toContain("Left 1 formula empty");
  });

  test("a number is never reread by another column's decimal commas", async () => {
    const { cells } = await upload(
      "a.xlsx",
      workbook({
        A: [
          ["a", "b"],
          [1.234, "0,5"],
        ],
      }),
    );
    expect(cells).toEqual([{ a: 1.234, b: 0.5 }]);
  });

  test("dates counted from 1904", async () => {
    const book = workbook(
      { A: [["day"], [{ value: 43860, format: "yyyy-mm-dd" }]] },
      { from1904: true },
    );
    expect((await upload("a.xlsx", book)).cells).toEqual([{ day: "2024-01-31" }]);
  });
});

describe("JSON", () => {
  const one = feature(point(1, 2), { name: "a" });
  test.each([
    ["a collection", collection([one])],
    ["a feature", JSON.stringify(one)],
    ["a list of features", JSON.stringify([one])],
    ["lines", `${JSON.stringify(one)}\n\n`],
    ["records in an envelope", JSON.stringify({ total: 1, data: [{ name: "a", lon: 1, lat: 2 }] })],
  ])("%s", async (_form, content) => {
    expect(await upload("a.json", content)).toMatchObject({
      shapes: [point(1, 2)],
      cells: [{ name: "a" }],
    });
  });

  test("properties keep their types, their digits and their spelling", async () => {
    const text = collection([
      {
        ...feature(point(1, 2, 30), {
          code: "12",
          n: 1,
          Name: "A",
          name: "a",
          tags: { k: [1] },
          geometry: "round",
          big: "@",
        }),
        id: 7,
      },
      feature(null, { n: 2.5, ok: true }),
    ]).replace('"@"', "617700169958293503");
    const { cells } = await upload("a.geojson", text);
    expect(cells[0]).toEqual({
      id: 7,
      code: "12",
      n: 1,
      Name: "A",
      name_2: "a",
      tags: '{"k":[1]}',
      geometry_2: "round",
      big: "617700169958293503",
      z: 30,
      ok: null,
    });
    expect(cells[1]).toMatchObject({ n: 2.5, ok: true });
  });

  test("a row with a bad shape or none stays, and an open ring is closed", async () => {
    const open = {
      type: "Polygon",
      coordinates: [
        [
          [0, 0],
          [1, 0],
          [1, 1],
        ],
      ],
    };
    const shapes = [open, point("x", 1), null, point(10, 95), point(3, 4), point(5, 6)];
    const result = await upload("a.geojson", collection(shapes.map((shape) => feature(shape))));
    expect(result.shapes).toEqual([
      polygon([0, 0], [1, 0], [1, 1]),
      null,
      null,
      null,
      point(3, 4),
      point(5, 6),
    ]);
    expect(result.said).toMatch(
      /Could not read 1 shape.*open ring.*2 rows \(2, 3\).*1 row \(4\): out of range/,
    );
  });

  test("a box from 170 to -170 is cut at the date line, and one round the world is left alone", async () => {
    const { shapes } = await upload(
      "a.json",
      collection([feature(box(170, 40, -170, 50)), feature(box(-180, -10, 180, 10))]),
    );
    const spans = shapes[0].coordinates.map(([ring]) =>
      [...new Set(ring.map(([x]) => x))].sort((a, b) => a - b),
    );
    expect(spans.sort()).toEqual([
      [-180, -170],
      [170, 180],
    ]);
    expect(shapes[1]).toEqual(box(-180, -10, 180, 10));
  });

  test("records that hold lists of their own stay one row each", async () => {
    const records = [1, 2].map((n) => ({
      n,
      type: "shop",
      coordinates: "here",
      features: ["wifi"],
      results: [{ a: n }],
    }));
    const { cells } = await upload(
      "a.ndjson",
      records.map((record) => JSON.stringify(record)).join("\n"),
    );
    expect(cells).toMatchObject(
      [1, 2].map((n) => ({ n, features: '["wifi"]', results: `[{"a":${n}}]` })),
    );
  });

  test("an empty collection is a layer with no rows", async () => {
    expect(await upload("a.geojson", collection([]))).toMatchObject({ kind: "layer", rows: 0 });
  });
});

describe("KML and GPX", () => {
  const kml = `<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder><name>Wells</name>
    <Placemark><name>A &amp; B</name><ExtendedData><Data name="depth"><value>12.5</value></Data></ExtendedData>
      <Point><coordinates> 1, 2,0 </coordinates></Point></Placemark>
    <Placemark><MultiGeometry><LineString><coordinates>0,0 1,1</coordinates></LineString>
      <LineString><coordinates>2,2\n3,3</coordinates></LineString></MultiGeometry></Placemark></Folder>
    <NetworkLink><Link><href>other.kml</href></Link></NetworkLink></Document></kml>`;

  test.each([
    ["a.kml", kml],
    ["a.kmz", zip({ "doc.kml": kml })],
  ])("%s keeps folders and data, and follows no link", async (name, content) => {
    const { cells, shapes, said } = await upload(name, content);
    expect(cells[0]).toEqual({ name: "A & B", folder: "Wells", depth: 12.5 });
    expect(shapes).toEqual([
      point(1, 2),
      {
        type: "MultiLineString",
        coordinates: [
          [
            [0, 0],
            [1, 1],
          ],
          [
            [2, 2],
            [3, 3],
          ],
        ],
      },
    ]);
    expect(said).toContain("1 NetworkLink");
  });

  test("a track is a line, and its points keep their times", async () => {
    const { shapes, others, thread } = await upload(
      "run.gpx",
      `<gpx><trk><name>Run</name><trkseg>
      <trkpt lat="2" lon="1"><ele>5</ele><time>2024-01-01T10:00:00Z</time></trkpt><trkpt lat="4" lon="3"/></trkseg></trk></gpx>`,
    );
    expect(shapes[0].coordinates).toEqual([
      [
        [1, 2],
        [3, 4],
      ],
    ]);
    expect((await thread.rows(others[0].name))[0]).toEqual({
      track: 1,
      track_name: "Run",
      ele: 5,
      time: "2024-01-01T10:00:00.000Z",
    });
  });
});

describe("what cannot be read says why", () => {
  const metres = { crs: { type: "name", properties: { name: "urn:ogc:def:crs:EPSG::3857" } } };
  test.each([
    ["nothing", "", "is empty"],
    ["JSON cut short", collection([feature(point(1, 2))]).slice(0, -3), "cut short"],
    ["JSON with a stray comma", '[{"a":1},]', "not valid JSON"],
    ["deep nesting", `[{"a":${"[".repeat(5000)}`, "nests more than 64"],
    ["a web page", "<!DOCTYPE html><html></html>", "web page"],
    [
      "an XML entity",
      '<!DOCTYPE kml [<!ENTITY e "x">]><kml><Placemark><name>&e;</name></Placemark></kml>',
      "undefined entity",
    ],
    [
      "a GDAL pointer file",
      "<OGRVRTDataSource><OGRVRTLayer/></OGRVRTDataSource>",
      "neither KML nor GPX",
    ],
    ["an old spreadsheet", Buffer.from("d0cf11e0a1b11ae1", "hex"), "Save it as XLSX"],
    ["a lone .shp", Buffer.from("0000270a00000000", "hex"), "one part of a shapefile"],
    [
      "noise",
      Buffer.from(Array.from({ length: 4000 }, (_, at) => (at * 37 + 11) % 256)),
      "not text",
    ],
    ["broken Parquet", "PAR1 and no more than that", "cannot be read"],
    ["a broken archive", "PK\x03\x04 and no more", "cannot be read"],
    ["an archive of pictures", zip({ "a.bmp": "" }), 'only "a.bmp"'],
    ["too many columns", `${"a,".repeat(2500)}\n${"b,".repeat(2500)}`, "more than 2,000 columns"],
    [
      "another CRS, without the extension",
      collection([feature(point(1, 2))], metres),
      "spatial extension",
    ],
    ["a GeoPackage, without the extension", "SQLite format 3\0", "spatial extension"],
  ])("%s", async (_what, content, words) => {
    const { status, detail } = await refusedUpload(app, "a.dat", await content);
    expect(detail).toContain(words);
    expect(detail).not.toContain(app.env.DATA_DIR);
    expect(status).toBe(words === "spatial extension" ? 501 : 422);
  });
});
