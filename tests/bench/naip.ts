// Reads windows of a full-size NAIP scene at 50 ms a request, here and with rasterio.
// Run: npx tsx tests/bench/naip.ts
import { execFileSync, fork, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { frameOver } from "../../src/raster/frame.ts";
import { readMosaic } from "../../src/sources/raster/mosaic.ts";
import { bboxOf, utmBox } from "../support/cog-fixtures.ts";

const THIS_FILE = fileURLToPath(import.meta.url);
const FOLDER = join(tmpdir(), "plumbline-bench-naip");
const SCENE = join(FOLDER, "scene.tif");
const LATENCY_MS = 50;
const RUNS = 5;
const WINDOWS = [
  { metres: 500, size: 1024 },
  { metres: 2000, size: 1024 },
  { metres: 5000, size: 1024 },
  { metres: 4000, size: 4096 },
];

/** In a process of its own, so that serving costs both readers the same. */
function serve() {
  const scene = readFileSync(SCENE);
  const traffic = new Map();
  const server = createServer(async (request, response) => {
    const [, from = 0, to = -1] = /(\d+)-(\d+)/.exec(request.headers.range) ?? [];
    const part = scene.subarray(Number(from), Number(to) + 1);
    const { bytes = 0, requests = 0 } = traffic.get(request.url) ?? {};
    traffic.set(request.url, { bytes: bytes + part.length, requests: requests + 1 });
    await sleep(LATENCY_MS);
    if (request.method === "HEAD") {
      return response.writeHead(200, { "content-length": scene.length }).end();
    }
    const range = `bytes ${from}-${Number(from) + part.length - 1}/${scene.length}`;
    response.writeHead(206, { "content-range": range, "content-length": part.length }).end(part);
  });
  server.listen(0, "127.0.0.1", () => process.send(server.address().port));
  process.on("message", (path) => process.send(traffic.get(path)));
  process.on("disconnect", () => process.exit());
}

function startRasterio() {
  const python = join(FOLDER, "venv", "bin", "python");
  if (!existsSync(join(FOLDER, "venv", "bin", "rio"))) {
    mkdirSync(FOLDER, { recursive: true });
    execFileSync("python3", ["-m", "venv", join(FOLDER, "venv")]);
    execFileSync(python, ["-m", "pip", "install", "--quiet", "rasterio"]);
  }
  const script = fileURLToPath(new URL("naip_rasterio.py", import.meta.url));
  const child = spawn(python, [script, SCENE], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  const read = (job) => {
    child.stdin.write(`${JSON.stringify(job)}\n`);
    return next();
  };
  return { ready: next(), read, close: () => child.stdin.end() };
}

async function readHere(url, frame) {
  const started = performance.now();
  const { signal } = new AbortController();
  const { canvas } = await readMosaic({
    frame,
    hrefs: [url],
    bytesPerPixel: 4,
    smooth: true,
    signal,
  });
  const milliseconds = performance.now() - started;
  const red = canvas.pixels.reduce((sum, pixel) => sum + (pixel & 255), 0);
  return { milliseconds, meanRed: red / canvas.pixels.length };
}

/** One row for each window and reader: medians, after one run to warm up. */
export async function benchmarkNaip() {
  const rasterio = startRasterio();
  const version = await rasterio.ready;
  const server = fork(THIS_FILE, ["serve"]);
  const [port] = await once(server, "message");
  const rows = [];
  let reads = 0;
  try {
    for (const { metres, size } of WINDOWS) {
      const [x, y, half] = [453_100, 3_751_300, metres / 2];
      const bbox = bboxOf(utmBox(26911, [x - half, y - half, x + half, y + half]));
      const frame = frameOver(bbox, size, 0.6);
      const readers = [
        ["Plumbline", (url) => readHere(url, frame)],
        [`${version}, reprojected`, (url) => rasterio.read({ url, ...frame, warp: true })],
        [`${version}, window only`, (url) => rasterio.read({ url, ...frame, warp: false })],
      ].map(([name, read]) => ({ name, read, runs: [] }));
      for (let run = 0; run <= RUNS; run++) {
        for (const { read, runs } of readers) {
          // A new address each time, so that nothing is served from a cache.
          const path = `/${++reads}.tif`;
          const result = await read(`http://127.0.0.1:${port}${path}`);
          server.send(path);
          const [traffic] = await once(server, "message");
          if (run > 0) runs.push({ ...result, ...traffic });
        }
      }
      const medians = readers.map(({ name, runs }) => ({
        name,
        ...runs.sort((a, b) => a.milliseconds - b.milliseconds)[RUNS >> 1],
      }));
      for (const { name, bytes, requests, milliseconds, meanRed } of medians) {
        if (Math.abs(meanRed - medians[0].meanRed) > 1)
          throw new Error(`${name} read other pixels.`);
        rows.push({
          window: `${metres / 1000} km at ${Math.max(frame.width, frame.height)} px`,
          reader: name,
          bytes,
          requests,
          milliseconds: Math.round(milliseconds),
          "time ÷ ours": Number((milliseconds / medians[0].milliseconds).toFixed(2)),
        });
      }
    }
  } finally {
    rasterio.close();
    server.disconnect();
  }
  return rows;
}

if (process.argv[1] === THIS_FILE) {
  if (process.argv[2] === "serve") serve();
  else console.table(await benchmarkNaip());
}
