import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { createClient } from "../support/client.ts";

const app = useApp({ MAX_UPLOAD_MB: "1", MAX_BODY_MB: "1", AUTH_USERS: "ana:password" });
const authorization = `Basic ${btoa("ana:password")}`;
const ana = createClient(() => app.url, { authorization });

const MEGABYTE = "a,b\n".repeat(250_000);
const FORM = '--b\r\ncontent-disposition: form-data; name="file"; filename="a.csv"\r\n\r\n';

/** As Python's clients do, it reads nothing until it has sent all of its 80 MB. */
async function sendThenRead(path, { login = authorization, chunked }) {
  const pieces = [FORM, ...Array(80).fill(MEGABYTE)];
  const socket = connect(new URL(app.url).port, "127.0.0.1").pause();
  const write = (piece) => socket.write(piece) || once(socket, "drain");
  const length = chunked ? "transfer-encoding: chunked" : `content-length: ${FORM.length + 80e6}`;
  await write(
    `POST ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\nconnection: close\r\nauthorization: ${login}\r\n` +
      `content-type: multipart/form-data; boundary=b\r\n${length}\r\n\r\n`,
  );
  for (const piece of [...pieces, ""])
    await write(chunked ? `${piece.length.toString(16)}\r\n${piece}\r\n` : piece);
  return text(socket);
}

test.each([
  ["/threads/t/files", {}, /^HTTP\/1.1 413.*MAX_UPLOAD_MB/s],
  ["/threads/t/files", { chunked: true }, /^HTTP\/1.1 413.*MAX_UPLOAD_MB/s],
  ["/threads/t/files", { login: "Bearer expired" }, /^HTTP\/1.1 401/],
  ["/runs", { chunked: true }, /^HTTP\/1.1 413.*MAX_BODY_MB/s],
])("a client that is still sending to %s (%j) hears why not", async (path, how, answer) => {
  expect(await sendThenRead(path, how)).toMatch(answer);
});

test("a client that listens is refused before it sends the file", async () => {
  const socket = connect(new URL(app.url).port, "127.0.0.1").setEncoding("utf8");
  let heard = "";
  socket.on("data", (piece) => {
    heard += piece;
  });
  socket.write(
    `POST /threads/t/files HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: ${authorization}\r\ncontent-length: 9000000000\r\n\r\n`,
  );
  await expect.poll(() => heard).toMatch(/^HTTP\/1.1 413.*content-length: \d+.*\}$/is);
  socket.destroy();
});

test("a table too wide for a GeoPackage is refused in words, and costs no download its other files", async () => {
  const thread = ana.thread();
  const store = (columns) =>
    thread.call("query", {
      sql: `SELECT ${Array.from({ length: columns }, (_, at) => `1 c${at}`)}`,
    });
  await store(1);
  await store(2000);
  const [fits, wide] = await Promise.all(
    [1, 2].map((at) => ana.request(`${thread.path}/state/rows_${at}?format=gpkg`)),
  );
  expect([fits.status, wide.status]).toEqual([200, 422]);
  expect((await wide.json()).detail).toMatch(/2,000 columns.*1,999.*CSV or Parquet/);
  const names = await (await ana.request(`${thread.path}/bundle`)).text();
  for (const name of ["layers.gpkg", "tables/rows_2.csv", "not-in-layers.txt"])
    expect(names).toContain(name);
});
