import { startLoopback } from "../loopback.ts";
import { census, censusFiles } from "./census.ts";
import { eurostat, nutsFiles } from "./eurostat.ts";
import { worldBank } from "./world-bank.ts";

/**
 * The Census Bureau, the World Bank and Eurostat on one port, with made-up figures for real areas.
 * `files` has content by the last part of a path, or a function of the request, and comes first.
 */
export async function startFakeStatistics() {
  const files = { ...(await censusFiles()), ...nutsFiles() };
  const server = await startLoopback(async (request) => {
    const url = new URL(request.url);
    const file = files[url.pathname.split("/").at(-1)];
    if (typeof file === "function") return file(request);
    if (file) return ranged(Buffer.from(file), request.headers.get("range"));
    return census(url) ?? worldBank(url) ?? eurostat(url) ?? new Response("", { status: 404 });
  });
  const { url } = server;
  return { ...server, files, env: { CENSUS_URL: url, WORLD_BANK_URL: url, EUROSTAT_URL: url } };
}

function ranged(file, range) {
  const [, from, to] = /bytes=(\d+)-(\d+)/.exec(range ?? "") ?? [];
  if (!from) return new Response(file);
  const body = file.subarray(Number(from), Number(to) + 1);
  const sent = `bytes ${from}-${Number(from) + body.length - 1}/${file.length}`;
  return new Response(body, { status: 206, headers: { "content-range": sent } });
}
