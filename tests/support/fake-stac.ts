import { startLoopback } from "./loopback.ts";

const TOKEN_MINUTES = 45;

/** Answers a request for one range of these bytes, as a blob store does. */
function rangeReply(bytes, request) {
  const [, from, to] = /^bytes=(\d+)-(\d+)$/.exec(request.headers.get("range") ?? "") ?? [];
  if (!from) return new Response(bytes);
  if (Number(from) >= bytes.length) return new Response(null, { status: 416 });
  const part = bytes.subarray(Number(from), Number(to) + 1);
  const range = `bytes ${from}-${Number(from) + part.length - 1}/${bytes.length}`;
  return new Response(part, { status: 206, headers: { "content-range": range } });
}

function overlaps([west, south, east, north], item) {
  const [w, s, e, n] = item.bbox;
  const across = west <= east ? w <= east && e >= west : w <= east || e >= west;
  return across && s <= north && n >= south;
}

/**
 * Planetary Computer (catalogue, signing and store) and Earth Search, each with its own way of
 * paging and refusing. Scenes come from cog-fixtures.ts. `intercept(request, url)` may return a
 * Response, or a promise, in place of any reply.
 */
export async function startFakeStac() {
  const files = new Map();
  const tokens = new Set();
  let items = [];
  let issued = 0;

  function search(body, isEarthSearch) {
    const [start, end] = body.datetime?.split("/") ?? [];
    if (isEarthSearch && !end?.includes("T")) {
      return Response.json({ code: "BadRequest", description: "datetime" }, { status: 400 });
    }
    const timeOf = (item) => Date.parse(item.properties.datetime);
    const cloudOf = (item) => item.properties["eo:cloud_cover"];
    const matches = items
      .filter((item) => body.collections.includes(item.collection) && overlaps(body.bbox, item))
      .filter(
        (item) => !end || (timeOf(item) >= Date.parse(start) && timeOf(item) <= Date.parse(end)),
      )
      .sort((a, b) => (body.sortby ? cloudOf(a) - cloudOf(b) : timeOf(b) - timeOf(a)));
    const cursor = isEarthSearch ? "next" : "token";
    const from = Number(body[cursor] ?? 0);
    const features = matches.slice(from, from + Math.min(body.limit, fake.pageSize));
    const next = {
      rel: "next",
      method: "POST",
      href: `${server.url}/${isEarthSearch ? "es" : "pc"}/search`,
      body: { ...body, [cursor]: String(from + features.length) },
    };
    const hasNext = isEarthSearch ? features.length > 0 : from + features.length < matches.length;
    return Response.json({ type: "FeatureCollection", features, links: hasNext ? [next] : [] });
  }

  function issueToken() {
    const signature = `secret${++issued}`;
    tokens.add(signature);
    const expiry = new Date(Date.now() + fake.tokenMinutes * 60_000).toISOString();
    return Response.json({ "msft:expiry": expiry, token: `sp=rl&sig=${signature}` });
  }

  const server = await startLoopback(async (request) => {
    const url = new URL(request.url);
    const intercepted = await fake.intercept?.(request, url);
    if (intercepted) return intercepted;
    const path = url.pathname;
    if (path.endsWith("/search")) return search(await request.json(), path.startsWith("/es"));
    if (path === "/sas/token/naip") return issueToken();
    if (path.startsWith("/files/naip/") && !tokens.has(url.searchParams.get("sig"))) {
      return new Response("<Error><Code>AuthenticationFailed</Code></Error>", { status: 403 });
    }
    const bytes = files.get(path);
    return bytes ? rangeReply(bytes, request) : new Response("<Error/>", { status: 404 });
  });

  function asset(path, bytes) {
    files.set(`/files/${path}`, bytes);
    return { href: `${server.url}/files/${path}` };
  }

  const fake = {
    url: server.url,
    env: {
      NAIP_STAC_URL: `${server.url}/pc`,
      NAIP_SAS_URL: `${server.url}/sas`,
      SENTINEL_STAC_URL: `${server.url}/es`,
    },
    requests: server.requests,
    /** The requests whose path holds that text. */
    asked: (text) => server.requests.filter(({ url }) => url.pathname.includes(text)),
    pageSize: 3,
    tokenMinutes: TOKEN_MINUTES,
    intercept: undefined,
    /** `base` is a recorded item to take every other field from. */
    addNaip({ id, date, year = date.slice(0, 4), bbox, gsd, image }, base = {}) {
      const properties = {
        ...base.properties,
        datetime: `${date}T16:00:00Z`,
        gsd,
        "naip:year": year,
      };
      const assets = { ...base.assets, image: asset(`naip/${id}.tif`, image) };
      items.push({ ...base, id, collection: "naip", bbox, properties, assets });
    },
    addSentinel({ id, date, bbox, bands, properties: given }, base = {}) {
      const properties = {
        "eo:cloud_cover": 0,
        "s2:processing_baseline": "05.09",
        "earthsearch:boa_offset_applied": true,
        ...base.properties,
        datetime: `${date}T10:07:54Z`,
        ...given,
      };
      const assets = { ...base.assets };
      for (const [name, bytes] of Object.entries(bands)) {
        const scaling = { "raster:bands": [{ scale: 0.0001, offset: -0.1 }] };
        assets[name] = { ...scaling, ...assets[name], ...asset(`s2/${id}/${name}.tif`, bytes) };
      }
      items.push({ ...base, id, collection: "sentinel-2-l2a", bbox, properties, assets });
    },
    expireTokens: () => tokens.clear(),
    reset() {
      items = [];
      files.clear();
      server.requests.length = 0;
      Object.assign(fake, { intercept: undefined, tokenMinutes: TOKEN_MINUTES });
    },
    close: server.close,
  };
  return fake;
}
