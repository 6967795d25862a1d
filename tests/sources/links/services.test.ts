import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { useApp } from "../../support/app.ts";
import {
  startBucket,
  startCkan,
  startFake,
  startSheets,
  startSocrata,
} from "../../support/fake-portals.ts";
import { startWfs, wfsException } from "../../support/fake-wfs.ts";
import { box, workbook } from "../../support/files.ts";
import { busy, linksIn, SOME_WELLS, wells } from "../../support/links.ts";
import { lacks, sharedData } from "../../support/needs.ts";
import { parquetOf } from "../../support/overture-files.ts";

const WELLS = wells();
const ALL = WELLS.map(({ id }) => id);
const numbersOf = ({ rows }) => rows.map(({ well }) => well);

const [socrata, ckan, wfs, bucket, sheets, unlisted] = await Promise.all([
  startSocrata(WELLS),
  startCkan(WELLS),
  startWfs(WELLS),
  startBucket(),
  startSheets(
    { 0: "ward,sum\n1,5\n", 77: "park,trees\nElm,9\n" },
    await workbook({
      Wards: [
        ["ward", "sum"],
        [1, 5],
      ],
      Parks: [
        ["park", "trees"],
        ["Elm", 9],
      ],
    }),
  ),
  startFake({}, () => Response.json({})),
]);
/** OGC API Features with no total, no filters, and links that carry only a cursor. */
const ogc = await startFake({}, ({ after = 0 }, path, { url }) => {
  if (!path.endsWith("items")) return new Response("", { status: 404 });
  const links =
    Number(after) + 10 < WELLS.length
      ? [{ rel: "next", href: `${url}${path}?after=${Number(after) + 10}` }]
      : [];
  return Response.json({
    type: "FeatureCollection",
    features: WELLS.slice(after).slice(0, 10),
    links,
  });
});
const fakes = [socrata, ckan, wfs, ogc, bucket, sheets];
afterAll(() => Promise.all([...fakes, unlisted].map((fake) => fake.close())));
beforeEach(() => {
  for (const fake of fakes) fake.reset();
});
const app = useApp({
  ALLOWED_DATA_HOSTS: fakes.map(({ host }) => host).join(),
  S3_URL: bucket.url,
  MAX_LINK_ROWS: "40",
  MAX_UPLOAD_MB: "1",
});
const { load, refusal } = linksIn(app);
async function keptAndRefreshed({ thread, value }, meanwhile = () => {}) {
  await app.json("/library/kept", {
    method: "PUT",
    json: { threadId: thread.id, value: value.name },
  });
  meanwhile();
  return (await app.request("/library/kept/refresh", { json: {} })).json();
}
const failing = (error, detail) => ({ error, detail: expect.stringMatching(detail) });

describe.each([
  [
    "Socrata",
    socrata,
    "/resource/abcd-1234.csv?$limit=5",
    "$offset",
    () => Response.json({ error: true, message: "Query timed out" }),
  ],
  [
    "CKAN",
    ckan,
    "/data/api/3/action/datastore_search?resource_id=r1&limit=5",
    "offset",
    () => Response.json({ success: false, error: { message: "Query timed out" } }),
  ],
  [
    "WFS",
    wfs,
    "/wfs?service=WFS&request=GetFeature&typeName=wells&count=5",
    "startIndex",
    () => wfsException("Query timed out"),
  ],
  [
    "OGC API Features",
    ogc,
    "/collections/wells/items?limit=5",
    "after",
    () => Response.json({ code: "NoApplicableCode", description: "Query timed out" }),
  ],
])("%s", (_, fake, path, offset, error) => {
  const link = fake.url + path;
  const midway = (reply) => (given) => (given[offset] === "10" ? reply() : undefined);

  test("gives every row after a busy page, and again with nobody there", async () => {
    const [before, troubles] = [Date.now(), [busy(429)]];
    fake.intercept = midway(() => troubles.pop());
    const { rows, shapes, types, thread, value } = await load(link);
    expect(rows).toMatchObject(WELLS.map(({ properties: { drilled, ...others } }) => others));
    expect([types.drilled, rows[24].drilled]).toEqual([
      expect.stringMatching(/^(DATE|TIMESTAMP)$/),
      expect.stringMatching(/^2020-01-25/),
    ]);
    expect(shapes[24].coordinates).toEqual([4.24, 52.12]);
    const [{ note, fetchedAt }] = value.origin.sources;
    expect(note).toMatch(/^From http:[^? ]+\.$/);
    expect(Date.parse(fetchedAt)).toBeGreaterThanOrEqual(before);
    expect(await app.json(`${thread.path}/replays`, { json: {} })).toMatchObject({ same: true });
  });

  test("gives only the rows that meet a filter, and so does Refresh", async () => {
    const loaded = await load(link, SOME_WELLS.filter);
    expect(numbersOf(loaded)).toEqual(SOME_WELLS.numbers);
    expect(loaded.value.title).toMatch(/ in .+ where kind = 'Dry & old' AND depth > 10$/);
    expect(await keptAndRefreshed(loaded)).toMatchObject({ changed: false, item: { rows: 4 } });
  });

  test.each([
    ["fails", busy, /10 (of 25 )?rows.*503/],
    ["is an error under status 200", error, /Query timed out/],
    ["stops in the middle", () => new Response('[{"well":'), /other than data/],
  ])("stores nothing if a page %s", async (_, reply, detail) => {
    fake.intercept = midway(reply);
    expect(await refusal(link)).toMatchObject(failing("incomplete", detail));
  });
});

describe("Socrata", () => {
  test("takes a page's link, and sends on a filter", async () => {
    const where = "drilled >= '2020-01-13' AND depth > 1";
    const loaded = await load(`${socrata.url}/Water/Wells/abcd-1234/about_data`, {
      ...SOME_WELLS.filter,
      where,
    });
    expect(numbersOf(loaded)).toEqual(ALL.slice(12, 21));
    expect(socrata.asked.at(-2).$where).toMatch(
      /^\(drilled >= '2020-01-13T00:00:00' AND depth > 1\) AND \(within_box\(spot, 52\.2/,
    );
    expect(loaded.value.origin.sources).toMatchObject([
      { name: "Wells", credit: "Water Board", licence: "Public Domain", release: "2023-11-14" },
    ]);
  });

  test("keeps every digit of a long id, and a row's nulls", async () => {
    socrata.features = [
      {
        properties: { well: "617700169958293503", drilled: "2020-01-01", depth: null },
        geometry: null,
      },
    ];
    const { thread, value } = await load(`${socrata.url}/d/abcd-1234`);
    const { stored } = await thread.call("query", {
      sql: `SELECT well::VARCHAR AS well, depth FROM ${value.name}`,
    });
    expect(await thread.rows(Object.values(stored)[0])).toEqual([
      { well: "617700169958293503", depth: null },
    ]);
  });

  test("loads a summary only if it fits in a reply", async () => {
    const grouped = (name) =>
      `${socrata.url}/resource/abcd-1234.json?$select=${name},count(*)&$group=${name}`;
    expect((await load(grouped("kind"))).rows.map(({ count }) => count)).toEqual([9, 8, 8]);
    expect(await refusal(grouped("name"))).toMatchObject({ error: "incomplete" });
  });

  test("gives all that a query's own limit asks for, or nothing, and says that it is a part", async () => {
    socrata.intercept = ({ $query }) => {
      const [, limit, offset] = /LIMIT (\d+) OFFSET (\d+)$/.exec($query ?? "") ?? [];
      const rows = ALL.slice(offset).slice(0, Math.min(10, limit));
      return limit && Response.json(rows.map((well) => ({ well })));
    };
    const limited = (end) => `${socrata.url}/resource/abcd-1234.json?$query=SELECT well ${end}`;
    const loaded = await load(limited("limit 3 offset 2"));
    expect(numbersOf(loaded)).toEqual([3, 4, 5]);
    expect(loaded.value.title).toBe("Wells with the link's $query=SELECT well limit 3 offset 2");
    expect(await refusal(limited("LIMIT 20"))).toMatchObject({ error: "incomplete" });
  });

  test("refuses a data set that is too large, missing, or replaced meanwhile", async () => {
    socrata.intercept = ({ $offset }) => void ($offset && socrata.view.rowsUpdatedAt++);
    expect(await refusal(`${socrata.url}/d/abcd-1234`)).toMatchObject(
      failing("incomplete", /changed/),
    );
    socrata.features = wells(41);
    expect(await refusal(`${socrata.url}/d/abcd-1234`)).toMatchObject({
      error: "too_large",
      fix_hint: expect.stringMatching(/area.*where.*"depth"/),
    });
    expect(await refusal(`${socrata.url}/d/none-0000`)).toMatchObject(
      failing("load_failed", /Not found/),
    );
  });
});

describe("CKAN", () => {
  const page = `${ckan.url}/data/dataset/wells`;

  test("prefers the file, but asks the datastore for some rows", async () => {
    const loaded = await load(page);
    expect([numbersOf(loaded), loaded.types._id]).toEqual([ALL, undefined]);
    expect(loaded.value).toMatchObject({
      name: "wells",
      origin: { sources: [{ credit: "Water Board", licence: "Open Government Licence" }] },
    });
    expect((await load(`${page}/resource/r1`, { where: "kind = 'Salt'" })).rows).toHaveLength(8);
    expect(ckan.asked.at(-1).filters).toBe('{"kind":"Salt"}');
  });

  test("offers each resource that has rows, and follows one to its service under the same policy", async () => {
    ckan.resources.push(
      { id: "r3", name: "Live", format: "WFS", url: `${wfs.url}/ogc` },
      { id: "r4", name: "Inside", format: "CSV", url: `${unlisted.url}/a.csv` },
    );
    expect((await refusal(page)).fix_hint).toMatch(
      /All wells \(CSV\).*Live \(WFS\).*Inside \(CSV\)/,
    );
    const loaded = await load(page, { layer: "Live (WFS)" });
    expect([numbersOf(loaded), loaded.value.origin.sources[0].licence]).toEqual([
      ALL,
      "Open Government Licence",
    ]);
    expect(await refusal(`${page}/resource/r4`)).toMatchObject({ error: "forbidden_host" });
    expect(unlisted.asked).toEqual([]);
  });
});

describe("WFS", () => {
  const link = `${wfs.url}/wfs`;

  test.each([{ needsOrder: true }, { latitudeFirst: true }, { longitudeFirstBox: true }])(
    "gives an area's rows from a server that has %j",
    async (quirks) => {
      wfs.quirks = quirks;
      const loaded = await load(link, { area: SOME_WELLS.filter.area });
      expect(numbersOf(loaded)).toEqual(ALL.slice(5, 21));
      expect(wfs.asked.at(-1).bbox).toBeDefined();
    },
  );

  test.each([{ noPaging: true }, { noPaging: true, noCap: true }])(
    "takes a server that has %j only in parts that fit",
    async (quirks) => {
      wfs.quirks = quirks;
      expect(await refusal(link)).toMatchObject(failing("incomplete", /10 rows.*in parts/));
      expect(numbersOf(await load(link, { area: box(3.9, 51.9, 4.025, 52.2) }))).toEqual([1, 2, 3]);
    },
  );

  test("reads GML's surfaces, curves and nested properties", async () => {
    const ring = (list) => `<LinearRing><posList srsDimension="3">${list}</posList></LinearRing>`;
    const member = (shape) =>
      `<wells><label><a>x</a><b>y</b></label><site><Place><geom>${shape}</geom></Place></site></wells>`;
    const patch = `<exterior>${ring("52 4 0 52 7 0 53 7 0 52 4 0")}</exterior><interior>${ring("52.1 6 0 52.2 6 0 52.2 6.5 0 52.1 6 0")}</interior>`;
    const curve = (segment) =>
      member(
        `<Curve><segments><${segment}><posList>52 4 53 5 52 6</posList></${segment}></segments></Curve>`,
      );
    wfs.quirks.gml = [
      member(
        `<MultiSurface><surfaceMember><Surface><patches><PolygonPatch>${patch}</PolygonPatch></patches></Surface></surfaceMember></MultiSurface>`,
      ),
      curve("LineStringSegment"),
    ];
    const { rows, shapes } = await load(link);
    expect(rows[0]).toEqual({ label: '{"a":"x","b":"y"}' });
    expect(shapes[0].coordinates[0].map((points) => points[0])).toEqual([
      [4, 52],
      [6, 52.1],
    ]);
    expect(shapes[1].coordinates).toEqual([
      [4, 52],
      [5, 53],
      [6, 52],
    ]);
    wfs.quirks.gml = [curve("Arc")];
    expect(await refusal(link)).toMatchObject(failing("unreadable_file", /arcs/));
  });

  test("stops at the limit, where the count is no guide", async () => {
    wfs.features = wells(60);
    expect(await refusal(link)).toMatchObject({ error: "too_large" });
  });

  test.skipIf(lacks("shared"))("lists a real server's 86 layers, and fewer by a word", async () => {
    wfs.intercept = () =>
      new Response(readFileSync(sharedData("connections/wfs/arcgis-2.0.0.xml")));
    expect((await refusal(link)).detail).toContain("86 layers");
    expect((await refusal(link, { layer: "altstadt" })).detail).toContain("2 layers");
  });
});

describe("OGC API Features", () => {
  const pointingTo = (href) => () =>
    Response.json({
      type: "FeatureCollection",
      features: WELLS.slice(0, 2),
      links: [{ rel: "next", href }],
    });

  test("is known by its reply, at any address", async () => {
    expect(numbersOf(await load(`${ogc.url}/v2/items`))).toEqual(ALL);
  });

  test("follows no link to a private host, or round in a circle", async () => {
    ogc.intercept = pointingTo(`${unlisted.url}/items`);
    expect(await refusal(`${ogc.url}/collections/a/items`)).toMatchObject({
      error: "forbidden_host",
    });
    expect(unlisted.asked).toEqual([]);
    ogc.intercept = pointingTo("?again=1");
    expect(await refusal(`${ogc.url}/collections/a/items`)).toMatchObject(
      failing("incomplete", /circle/),
    );
  });
});

describe("Google Sheets", () => {
  const at = (path) => `${sheets.url}/spreadsheets/d/${path}`;

  test.each(["open/edit?usp=sharing#gid=77", "e/open/pubhtml?gid=77"])(
    "%s gives that tab",
    async (path) => {
      const { rows, value } = await load(at(path));
      expect([rows, value.origin.arguments.url]).toEqual([[{ park: "Elm", trees: 9 }], at(path)]);
    },
  );

  test("gives every tab, or the one that is named", async () => {
    expect((await load(at("open/edit"))).values).toHaveLength(2);
    expect((await load(at("open/edit"), { layer: "parks" })).values).toMatchObject([
      { title: "Budget.xlsx: Parks" },
    ]);
  });

  test("finds each tab again by its name, and never by its place", async () => {
    const serve = async (...months) => {
      const tabs = months.map((month) => [
        month,
        [
          ["month", "sum"],
          [month, 5],
        ],
      ]);
      const content = await workbook(Object.fromEntries(tabs));
      return () => Object.assign(sheets, { intercept: () => new Response(content) });
    };
    const again = ({ thread }) => app.json(`${thread.path}/replays`, { json: {} });
    (await serve("May"))();
    const one = await load(at("open/edit"));
    (await serve("June", "May"))();
    const two = await load(at("open/edit"));
    expect((await again(one)).steps).toMatchObject([{ status: "failed" }]);
    expect(await keptAndRefreshed(one)).toMatchObject({ error: "ambiguous_layer" });
    expect(await refusal(at("open/edit"), { where: "sum > 1" })).toMatchObject({
      error: "ambiguous_layer",
    });
    (await serve("July", "June", "May"))();
    expect(await again(two)).toMatchObject({ same: true });
  });

  test("stores neither a login page nor half a sheet", async () => {
    expect(await refusal(at("private/edit"))).toMatchObject({ error: "login_needed" });
    sheets.intercept = () => busy();
    expect(await refusal(at("open/edit"))).toMatchObject(failing("load_failed", /503/));
  });
});

describe("GeoParquet", () => {
  /** 40,960 points from west to east, in 20 row groups: 1.4 MB, which is over the limit. */
  const points = (
    from,
    to,
  ) => `SELECT n AS well, md5(n::VARCHAR) || md5((-n)::VARCHAR) AS noise, DATE '2020-01-01' + (n // 1000)::INT AS day,
    ('POINT (' || n / 1000 || ' 52)')::GEOMETRY AS geometry FROM range(${from}, ${to}) AS t(n)`;
  const parquet = async (...given) => readFileSync(await parquetOf(...given));
  let national;
  beforeAll(async () => {
    national = await parquet(points(0, 40_960), ", ROW_GROUP_SIZE 2048, GEOPARQUET_VERSION 'BOTH'");
  });
  beforeEach(() => {
    bucket.objects["all.parquet"] = national;
  });

  test("too large to load whole gives an area or a range, for a small share of its bytes", async () => {
    expect(await refusal("s3://open/all.parquet")).toMatchObject({
      error: "too_large",
      fix_hint: expect.stringContaining('"well"'),
    });
    bucket.sent = 0;
    const loaded = await load("s3://open/all.parquet", { area: box(10.2385, 51, 10.2415, 53) });
    expect(loaded.rows).toMatchObject(
      [10_239, 10_240, 10_241].map((well) => ({ well, day: "2020-01-11" })),
    );
    expect(bucket.sent).toBeLessThan(national.length / 5);
    const link = `${bucket.url}/open/all.parquet`;
    expect(numbersOf(await load(link, { where: "well IN (7, 40000)" }))).toEqual([7, 40_000]);
    expect((await load(link, { where: "well < 0" })).value.table.rows).toBe(0);
  });

  test("in a folder has every part, and the columns that its folders name", async () => {
    const keys = [
      "year=2023/state=01/a.parquet",
      "year=2024/state=01/a.parquet",
      "year=2024/state=02/a.parquet",
    ];
    for (const [at, key] of keys.entries())
      bucket.objects[`wells/${key}`] = await parquet(points(at * 2, at * 2 + 2));
    bucket.objects["wells/_SUCCESS"] = bucket.objects["wells_old/a.parquet"] = Buffer.from("x");
    const { rows, value } = await load("s3://open/wells");
    expect(rows.map(({ well, year, state }) => `${well} ${year} ${state}`)).toEqual([
      "0 2023 01",
      "1 2023 01",
      "2 2024 01",
      "3 2024 01",
      "4 2024 02",
      "5 2024 02",
    ]);
    expect(value).toMatchObject({ name: "wells", kind: "layer" });
    bucket.requests.length = 0;
    expect(numbersOf(await load("s3://open/wells/**/*.parquet", { where: "year = 2023" }))).toEqual(
      [0, 1],
    );
    expect(bucket.requests.filter(({ url }) => url.pathname.includes("2024"))).toEqual([]);

    bucket.intercept = (_, path) =>
      decodeURIComponent(path).includes("state=02") ? busy() : undefined;
    expect(await refusal("s3://open/wells/")).toMatchObject({ error: "load_failed" });
    bucket.intercept = (given) =>
      given["continuation-token"] && new Response("<Error><Message>Internal</Message></Error>");
    expect(await refusal("s3://open/wells/")).toMatchObject(failing("load_failed", /Internal/));
  });

  test.skipIf(lacks("spatial"))(
    "in metres gives an area's rows, from one file or several",
    async () => {
      const inMetres = (from) =>
        `SELECT n AS well, ST_SetCRS(ST_Point(n * 111.319490793, 0), 'EPSG:3857') AS geometry FROM range(${from}, ${from + 6144}) AS t(n)`;
      const [first, second] = ["a", "b"].map((name) => join(app.env.DATA_DIR, name));
      const copy = (from, file) =>
        `COPY (${inMetres(from)}) TO '${file}' (FORMAT parquet, ROW_GROUP_SIZE 2048, GEOPARQUET_VERSION 'BOTH')`;
      await app.services.engine.run(`${copy(0, first)}; ${copy(6144, second)}`);
      Object.assign(bucket.objects, {
        "m/a.parquet": readFileSync(first),
        "m/b.parquet": readFileSync(second),
      });
      const area = box(6.1425, -1, 6.1445, 1);
      expect(numbersOf(await load("s3://open/m/a.parquet", { area }))).toEqual([6143]);
      const both = await load("s3://open/m/*.parquet", { area });
      expect([numbersOf(both), both.text]).toEqual([
        [6143, 6144],
        expect.stringContaining("Of 4,096 rows fetched"),
      ]);
    },
  );

  test("is not stored if it changes while it is read", async () => {
    bucket.intercept = () => {
      bucket.version = bucket.asked.length > 2 ? 2 : 1;
    };
    expect(await refusal("s3://open/all.parquet", { where: "well = 1" })).toMatchObject(
      failing("incomplete", /changed/),
    );
  });

  test("is filtered here, if its server takes no ranges", async () => {
    bucket.takesRanges = false;
    bucket.objects["few.parquet"] = await parquet(points(0, 9));
    expect(numbersOf(await load(`${bucket.url}/open/few.parquet`, { where: "well > 6" }))).toEqual([
      7, 8,
    ]);
  });
});

describe("a plain file", () => {
  const serve = (name, content) => {
    bucket.objects[name] = Buffer.from(content);
    return `${bucket.url}/open/${name}`;
  };

  test("loads from an address that only looks like a service's", async () => {
    for (const name of ["dataset/rain", "collections/rain.json"])
      expect((await load(serve(name, '[{"mm":3}]'))).rows).toEqual([{ mm: 3 }]);
  });

  test("is filtered, and then cannot be read again without its filter", async () => {
    const { rows, thread } = await load(serve("rain.csv", "day,mm\nMon,3\nTue,9\n"), {
      where: "mm > 5",
    });
    expect(rows).toEqual([{ day: "Tue", mm: 9 }]);
    expect(
      await thread.attempt("reread_file", { table: "@state:rain", headerRow: 1 }),
    ).toMatchObject({ error: "wrong_kind" });
    expect(
      await refusal(serve("rain.csv", "day,mm\nMon,3\n"), { area: box(0, 0, 1, 1) }),
    ).toMatchObject({ error: "invalid_area" });
  });

  test("is not stored if it is one page, or an error", async () => {
    const page = JSON.stringify({ features: WELLS, exceededTransferLimit: true });
    expect(await refusal(serve("page", page))).toMatchObject({ error: "incomplete" });
    expect(await refusal(serve("error", '{"error":{"message":"Quota spent"}}'))).toMatchObject(
      failing("load_failed", /Quota spent/),
    );
  });

  test.each([
    '{"count":9,"next":"https://example.org/?page=2","results":[{"mm":3}]}',
    '{"value":[{"mm":3}],"@odata.nextLink":"rain?$skip=1"}',
    '{"data":[{"mm":3}],"meta":{"has_more":true}}',
    '{"total_count":9,"results":[{"mm":3}]}',
  ])("is not stored if it says that there is more: %s", async (page) => {
    expect(await refusal(serve("page", page))).toMatchObject({ error: "incomplete" });
  });

  test("is not stored if its header names a next page", async () => {
    bucket.intercept = () =>
      Response.json([{ mm: 3 }], { headers: { link: '<?p=2>; rel="next"' } });
    expect(await refusal(`${bucket.url}/rain`)).toMatchObject({ error: "incomplete" });
  });

  test("is stored if only its rows speak of more, with a doubt if its link has a limit", async () => {
    const page = '{"total_count":1,"next":null,"results":[{"next":"Mill","total_count":9}]}';
    const { rows, value } = await load(`${serve("stops", page)}?limit=50`);
    expect(rows).toHaveLength(1);
    expect(value.origin.doubts).toEqual(["The link's limit may leave out rows."]);
  });

  test("that is a short link to a service gives every row", async () => {
    bucket.intercept = () => Response.redirect(`${socrata.url}/resource/abcd-1234.json`, 301);
    expect(numbersOf(await load(`${bucket.url}/x`))).toEqual(ALL);
  });
});
