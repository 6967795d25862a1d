import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import sharp from "sharp";
import { expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { exported, refusedUpload, workbook, zip } from "../support/files.ts";

const app = useApp({ MAX_UPLOAD_MB: "1" });
const STORES = "name,lat,lon\nA,1,2\n";
const layers = async (thread) =>
  (await thread.map()).intent["plumbline:layers"].map(({ id }) => id);

test("an upload makes its thread, is named after its file, and goes on the map", async () => {
  const thread = app.thread();
  expect(await thread.upload("Stores (2024).csv", STORES)).toMatchObject({
    key: "files/upload/stores_2024",
    name: "stores_2024",
    kind: "layer",
    rows: 1,
    columns: [
      { name: "name", type: "VARCHAR" },
      { name: "lat" },
      { name: "lon" },
      { name: "geometry", type: "GEOMETRY" },
    ],
    others: [],
  });
  expect(await layers(thread)).toEqual(["stores_2024"]);
  const [{ origin, originalHash }] = await thread.values();
  expect(origin).toMatchObject({
    arguments: { file: "Stores (2024).csv" },
    sources: [{ name: "Stores (2024).csv" }],
  });
  expect(originalHash).toHaveLength(64);
  expect((await thread.upload("Stores (2024).csv", STORES)).name).toBe("stores_2024_2");
});

test("a name in any script is kept, and one that SQL reserves is changed", async () => {
  const thread = app.thread();
  expect((await thread.upload("東京 店.csv", STORES)).name).toBe("東京_店");
  expect((await thread.upload("select.csv", STORES)).name).toBe("select_data");
});

test("a correction makes a new value that takes the old one's place, and corrections add up", async () => {
  const thread = app.thread();
  await thread.upload("a.csv", "day,lat,lon,n\n01/02/2024,1,2,1.500\n");
  const reread = (name, json) => app.json(`${thread.path}/files/${name}/reread`, { json });
  await reread("a", { dateOrder: "dmy" });
  const { name, reading } = await reread("a_2", { decimal: "," });
  expect(await thread.rows(name)).toEqual([{ day: "2024-02-01", lat: 1, lon: 2, n: 1500 }]);
  expect(reading).toMatchObject({ dateOrder: "dmy", decimal: "," });
  expect(await layers(thread)).toEqual(["a_3"]);
  expect(await reread("a_3", { geometry: "none" })).toMatchObject({ kind: "table" });
  expect(await thread.rows("a")).toMatchObject([{ day: "01/02/2024", n: 1.5 }]);
});

test("a correction of one sheet leaves the others alone", async () => {
  const thread = app.thread();
  await thread.upload(
    "a.xlsx",
    await workbook({
      One: [
        ["a", "b"],
        [1, 2],
      ],
      Two: [
        ["e", "n"],
        [3, 4],
      ],
    }),
  );
  const reply = await app.json(`${thread.path}/files/a_two/reread`, {
    json: { longitude: "e", latitude: "n" },
  });
  expect(reply).toMatchObject({ name: "a_two_2", part: "Two", kind: "layer", others: [] });
});

test("a picture becomes an image, and comes back as PNG", async () => {
  const thread = app.thread();
  const photo = await sharp({ create: { width: 8, height: 4, channels: 3, background: "red" } })
    .jpeg()
    .toBuffer();
  expect(await thread.upload("roof.jpg", photo)).toMatchObject({ name: "roof", kind: "image" });
  expect(await sharp(await exported(app, thread, "roof", "png")).metadata()).toMatchObject({
    format: "png",
    width: 8,
  });
});

test.each([
  [{ decimal: ";" }, "decimal"],
  [{ encoding: "klingon" }, "no encoding"],
  [{ longitude: "east" }, 'no column "east"'],
  [{ headerRow: "9" }, "Row 9 is empty"],
])("the wrong correction %j is named", async (fields, words) => {
  expect(await refusedUpload(app, "a.csv", STORES, fields)).toMatchObject({
    status: 422,
    detail: expect.stringContaining(words),
  });
});

test("a request that holds no single file is refused", async () => {
  const two = new FormData();
  for (const name of ["a.csv", "b.csv"]) two.append("file", new Blob([STORES]), name);
  const cut = {
    headers: { "content-type": "multipart/form-data; boundary=x" },
    body: '--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\na,b',
  };
  for (const init of [{}, { body: STORES }, { body: new FormData() }, { body: two }, cut]) {
    const response = await app.request(`${app.thread().path}/files`, { method: "POST", ...init });
    expect(await response.json()).toMatchObject({ error: "invalid_request" });
  }
});

test("a file past the limit is refused, with or without a stated length, and leaves nothing", async () => {
  const large = "a,b\n".repeat(400_000);
  expect(await refusedUpload(app, "a.csv", large)).toMatchObject({
    status: 413,
    error: "too_large",
  });
  const form = new FormData();
  form.set("file", new Blob([large]), "a.csv");
  const { body, headers } = new Response(form);
  const response = await app.request(`${app.thread().path}/files`, {
    method: "POST",
    body,
    headers: Object.fromEntries(headers),
    duplex: "half",
  });
  expect(response.status).toBe(413);
  await expect.poll(() => readdir(join(app.env.DATA_DIR, "cache", "scratch"))).toEqual([]);
});

test("an archive may not expand or nest without bound", async () => {
  const large = Buffer.alloc(5e6, "a\n");
  for (const archive of [await zip({ "a.csv": large }), gzipSync(large)]) {
    expect(await refusedUpload(app, "a.zip", archive)).toMatchObject({
      status: 413,
      error: "too_large",
    });
  }
  const { detail } = await refusedUpload(app, "a.gz", gzipSync(gzipSync(gzipSync(STORES))));
  expect(detail).toContain("archives within archives");
});
