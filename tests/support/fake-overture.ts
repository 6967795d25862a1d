import { open, readFile, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { startLoopback } from "./loopback.ts";
import { duck, parquetOf } from "./overture-files.ts";

export const RELEASE = "2026-11-18.0";

const THEMES = {
  place: "places",
  division: "divisions",
  division_area: "divisions",
  building: "buildings",
  segment: "transportation",
  address: "addresses",
};

/**
 * Overture's catalogue and bucket, serving local Parquet files: `{place: [path, …], building: […]}`.
 * Give `env` to the app. `releases` lists what is published, newest first, and may be changed;
 * `intercept(url, request)` may answer, or delay, in the fake's place. `link` slows it down.
 */
export async function startFakeOverture(filesByType, { link } = {}) {
  const files = await Promise.all(
    Object.entries(filesByType).flatMap(([type, paths]) =>
      paths.map((path, at) => describe(type, path, at)),
    ),
  );
  const fake = { releases: [RELEASE], bytes: 0, intercept: undefined };
  const indexes = new Map();
  const keyOf = (release, file) => `release/${release}/${file.key}`;
  const urlOf = (release, file) => `${server.url}/bucket/${keyOf(release, file)}`;
  let linkFreeAt = 0;

  function index(release) {
    const rows = files.map((file) => {
      const [xmin, ymin, xmax, ymax] = file.box.map((edge) => `'${edge}'::DOUBLE`);
      return `SELECT '${file.type}' AS collection, {xmin: ${xmin}, ymin: ${ymin}, xmax: ${xmax}, ymax: ${ymax}} AS bbox,
        {aws: {href: '${urlOf(release, file)}'}} AS assets, ${file.rows} AS num_rows, ${file.groups} AS num_row_groups`;
    });
    if (!indexes.has(release))
      indexes.set(release, parquetOf(rows.join(" UNION ALL ")).then(readFile));
    return indexes.get(release);
  }

  async function catalogue([release, ...rest]) {
    if (release === "catalog.json") return json({ latest: fake.releases[0] });
    if (!fake.releases.includes(release)) return undefined;
    if (rest[0] === "collections.parquet") return { body: await index(release) };
    const ofType = files.filter(({ type }) => type === rest[1]);
    if (rest[2] === "collection.json") {
      const base = `${server.url}/stac/${release}/${rest[0]}/${rest[1]}`;
      return json({ links: ofType.map((_, at) => ({ rel: "item", href: `${base}/${at}` })) });
    }
    const file = ofType[rest[2]];
    return (
      file &&
      json({
        bbox: file.box,
        properties: { num_row_groups: file.groups },
        assets: { aws: { href: urlOf(release, file) } },
      })
    );
  }

  function listing(query) {
    const keys = fake.releases.flatMap((release) => files.map((file) => keyOf(release, file)));
    const entries = query.has("delimiter")
      ? fake.releases
          .toReversed()
          .map((release) => `<CommonPrefixes><Prefix>release/${release}/</Prefix></CommonPrefixes>`)
      : keys
          .filter((key) => key.startsWith(query.get("prefix")))
          .map((key) => `<Contents><Key>${key}</Key></Contents>`);
    return {
      body: Buffer.from(
        `<ListBucketResult><Name>overture</Name>${entries.join("")}</ListBucketResult>`,
      ),
    };
  }

  async function object(key, request) {
    const file = files.find((each) =>
      fake.releases.some((release) => keyOf(release, each) === key),
    );
    if (!file) return undefined;
    const headers = {
      etag: `"${file.size}"`,
      "accept-ranges": "bytes",
      "last-modified": "Wed, 18 Nov 2026 00:00:00 GMT",
    };
    if (request.method === "HEAD")
      return { headers: { ...headers, "content-length": String(file.size) } };
    const [, from, to] = /bytes=(\d*)-(\d*)/.exec(request.headers.get("range")) ?? [];
    if (from === undefined) return { headers, body: await readFile(file.path) };
    const start = from === "" ? Math.max(0, file.size - Number(to)) : Number(from);
    const end = from === "" || to === "" ? file.size : Math.min(file.size, Number(to) + 1);
    const handle = await open(file.path);
    const { buffer } = await handle
      .read(Buffer.alloc(end - start), 0, end - start, start)
      .finally(() => handle.close());
    return {
      status: 206,
      headers: { ...headers, "content-range": `bytes ${start}-${end - 1}/${file.size}` },
      body: buffer,
    };
  }

  const server = await startLoopback(async (request) => {
    const url = new URL(request.url);
    const intercepted = await fake.intercept?.(url, request);
    if (intercepted) return intercepted;
    const [service, ...path] = decodeURIComponent(url.pathname).slice(1).split("/");
    const isListing = url.searchParams.has("list-type");
    const answer =
      service === "stac"
        ? await catalogue(path)
        : isListing
          ? listing(url.searchParams)
          : await object(path.join("/"), request);
    const { body, ...init } = answer ?? { status: 404 };
    fake.bytes += body?.length ?? 0;
    if (link) {
      // Requests wait side by side, but their bytes share one line.
      const sending = ((body?.length ?? 0) * 8) / (link.megabitsPerSecond * 1000);
      await sleep(link.latencyMs);
      linkFreeAt = Math.max(linkFreeAt, performance.now()) + sending;
      await sleep(linkFreeAt - performance.now());
    }
    return new Response(body, init);
  });
  await index(RELEASE);

  return Object.assign(fake, server, {
    env: { OVERTURE_STAC_URL: `${server.url}/stac`, OVERTURE_BUCKET_URL: `${server.url}/bucket` },
    urlsOf: (type) =>
      files.filter((file) => file.type === type).map((file) => urlOf(fake.releases[0], file)),
    /** Forgets the requests and bytes so far, and any interception. */
    reset() {
      server.requests.length = 0;
      Object.assign(fake, { bytes: 0, intercept: undefined });
    },
  });
}

const json = (content) => ({ body: Buffer.from(JSON.stringify(content)) });

async function describe(type, path, at) {
  const [facts] = await duck(
    `SELECT [min(bbox.xmin), min(bbox.ymin), max(bbox.xmax), max(bbox.ymax)] AS box, count(*) AS "rows",
       (SELECT num_row_groups FROM parquet_file_metadata('${path}')) AS groups FROM '${path}'`,
  );
  const key = `theme=${THEMES[type]}/type=${type}/part-${String(at).padStart(5, "0")}-c000.zstd.parquet`;
  return { ...facts, groups: Number(facts.groups), type, path, key, size: (await stat(path)).size };
}
