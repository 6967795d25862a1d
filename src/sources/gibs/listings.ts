import { readFile, writeFile } from "node:fs/promises";
import { writeAtomically } from "../../base/files.ts";
import { Problem } from "../../base/problem.ts";
import { createWorkerPool } from "../../base/workers.ts";
import { request } from "../../outbound/request.ts";
import type { Listing } from "./documents.ts";

interface Saved {
  url: string;
  readAt: number;
  listings: Listing[];
}

export interface Listings {
  listings: Listing[];
  /** When they were read from GIBS. */
  readAt: number;
}

/** A daily layer gains a date each day. */
export const LISTINGS_LIFE_MS = 3 * 3_600_000;
const WORTH_A_WORKER = 100_000;

/** What GIBS lists: from `file` while that is fresh, and also whenever GIBS is out of reach. */
export async function loadListings(
  url: string,
  file: string,
  signal: AbortSignal,
): Promise<Listings> {
  const saved = await readSaved(url, file);
  if (saved && Date.now() - saved.readAt < LISTINGS_LIFE_MS) return saved;
  try {
    const fresh: Saved = { url, readAt: Date.now(), listings: await fetchListings(url, signal) };
    await writeAtomically(file, (partial) => writeFile(partial, JSON.stringify(fresh)));
    return fresh;
  } catch (error) {
    if (saved) return saved;
    throw error;
  }
}

async function readSaved(url: string, file: string): Promise<Saved | undefined> {
  const saved: Saved | undefined = await readFile(file, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  return saved?.url === url ? saved : undefined;
}

/** The text of one of GIBS's documents. */
export async function fetchDocument(url: string, signal: AbortSignal): Promise<string> {
  const { ok, status, body } = await request(url, { signal, retries: 1 });
  if (ok) return body.toString();
  throw new Problem("unreachable", `NASA GIBS answered ${status}.`, { status: 502 });
}

async function fetchListings(url: string, signal: AbortSignal): Promise<Listing[]> {
  const read = async (projection: string) => {
    const address = `${url}/wmts/${projection}/best/1.0.0/WMTSCapabilities.xml`;
    return parse(await fetchDocument(address, signal), signal);
  };
  // Vector layers, fires among them, are listed only in the geographic projection.
  const [mercator, geographic] = await Promise.all([
    read("epsg3857"),
    read("epsg4326").catch(() => []),
  ]);
  return [...new Map([...geographic, ...mercator].map((layer) => [layer.id, layer])).values()];
}

/** NASA's own documents are some 6 MB, which would hold up every stream for seconds. */
async function parse(xml: string, signal: AbortSignal): Promise<Listing[]> {
  if (xml.length < WORTH_A_WORKER) return (await import("./documents.ts")).parseCapabilities(xml);
  const pool = createWorkerPool<typeof import("./documents.ts")>(
    new URL("./documents.ts", import.meta.url),
  );
  return pool.run("parseCapabilities", xml, { signal }).finally(pool.close);
}
