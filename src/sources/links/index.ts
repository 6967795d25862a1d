import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import { describeTable } from "../../duckdb/parquet.ts";
import type { ImportJob } from "../../formats/reading/job.ts";
import { type LocalFile, type Part, readFile } from "../../formats/reading/read.ts";
import { boxOfBoxes } from "../../geometry/boxes.ts";
import type { PolygonIndex } from "../../geometry/polygon-index.ts";
import { parseAddress, withGuardedClient } from "../../outbound/guarded-client.ts";
import { Draft } from "../../state/drafts.ts";
import type { Bbox, Source } from "../../wire/values.ts";
import { choose, noSuchLayer } from "./choose.ts";
import { fileNameFor } from "./download.ts";
import { type Found, follow } from "./follow.ts";
import { onlyAPart } from "./problems.ts";
import { readFeed } from "./read-feed.ts";
import type { LinkJob } from "./service.ts";
import { rowsMeeting, type Wanted } from "./sift.ts";
import { webOver } from "./web.ts";
import { bind } from "./where/bind.ts";
import { parseWhere } from "./where/parse.ts";

/** A service's own projection bends the box's edges, and its datum moves them. */
const MARGIN_SHARE = 0.01;
const MARGIN_DEGREES = 0.002;

export interface LinkRequest {
  url: string;
  /** Which of several layers, files or sheets. */
  layer?: string;
  area?: PolygonIndex;
  /** The area in words: "in Springfield". */
  place?: string;
  /** A condition in SQL. */
  where?: string;
}

export interface Loaded {
  parts: Part[];
  source: Source;
  /** It came from a service, a page at a time. */
  isFeed: boolean;
  /** A filter chose its rows, be it the link's own. */
  isChosen: boolean;
}

type Job = ImportJob & Pick<LinkJob, "signal" | "progress">;

/** Every row that a link leads to and that meets the filter, as drafts. Anything less throws. */
export async function loadLink(
  { url, layer, area, place, where: text }: LinkRequest,
  given: Job,
): Promise<Loaded> {
  const link =
    (/^\s*s3:\/\/[^@]+$/i.test(url) && URL.parse(url.trim())) || parseAddress(url.trim());
  const where = text?.trim() ? await parseWhere(given.engine, text) : undefined;
  const filter = { where, box: area && boxAround(area) };
  const fetchedAt = new Date().toISOString();

  return withGuardedClient(given.config, given.signal, async (client) => {
    const job = { ...given, filter, web: webOver(client) };
    const found = await follow(link, layer, job);
    const { data, about } = found;
    const isFeed = "feed" in data;
    const name = about.title ?? (isFeed ? link.host : data.name);
    const fields = isFeed ? data.feed.fields : undefined;
    const wanted = { area, where: fields ? bind(where, fields) : where };
    if (isFeed) checkLayer(name, found);
    const read = isFeed
      ? [await readFeed(data.feed, name, { ...filter, where: wanted.where }, job)]
      : partsNamed(found.layer, await readFile(titled(data, about.title), job), name);
    await checkTotal(read, found, job);
    // A filter leaves no record of the sheet, which Refresh and replay must find again by its name.
    if (read.length > 1 && (area || where))
      choose(
        read.map(({ part = "" }) => ({ id: part, label: part, link })),
        name,
      );

    const scope = scopeOf(place, where && text, found.filters);
    const parts: Part[] = [];
    for (const part of read) parts.push(within(scope, await filtered(part, wanted, found, job)));
    // The query string may hold a key, and a source is printed in exports.
    const address = `${link.protocol}//${link.host}${link.pathname}`;
    const { publisher, licence, updated: release } = about;
    const note = `From ${address}${scope && `, only the rows ${scope}`}.`;
    return {
      parts,
      isFeed,
      isChosen: scope !== "",
      source: { name, release, licence, credit: publisher ?? address, note, fetchedAt },
    };
  });
}

/** What chose the rows, to follow a title. Empty if they are all there. */
function scopeOf(place: string | undefined, where: string | undefined, own: string[]): string {
  const words = [
    place,
    where && `where ${where.replace(/^\s*where\b/i, "")}`,
    own.length > 0 && `with the link's ${own.join(" and ")}`,
  ];
  return cut(words.filter(Boolean).join(" ").replace(/\s+/g, " ").trim(), 300);
}

/** A figure's source is told by its title, so a part must not bear the name of the whole. */
function within(scope: string, part: Part): Part {
  const { options } = part.draft;
  if (scope) options.title = cut(`${options.title} ${scope}`, 200);
  return part;
}

async function checkTotal([main]: Part[], { total, url }: Found, job: LinkJob): Promise<void> {
  if (!total || main?.draft.content.type !== "parquet") return;
  const { facts } = await describeTable(main.draft.content.file, job);
  if (facts.rows + (main.draft.options.file?.setAside.total ?? 0) < total) throw onlyAPart(url);
}

function boxAround({ boxes }: PolygonIndex): Bbox {
  const [west, south, east, north] = boxOfBoxes(boxes);
  const margin = MARGIN_DEGREES + MARGIN_SHARE * Math.max(east - west, north - south);
  const edge = (degrees: number, end: number) =>
    Number(Math.max(-end, Math.min(end, degrees)).toFixed(5));
  return [
    edge(west - margin, 180),
    edge(south - margin, 90),
    edge(east + margin, 180),
    edge(north + margin, 90),
  ];
}

/** A link to one layer must not pass for another that was asked for. */
function checkLayer(title: string, { layer, url }: Found): void {
  const names = [title, ...url.pathname.split("/"), ...url.searchParams.values()];
  if (layer && !names.some((name) => name.toLowerCase() === layer.toLowerCase()))
    throw noSuchLayer(layer, [title]);
}

/** A portal's files are often named by an id. */
function titled({ path, name }: LocalFile, title: string | undefined): LocalFile {
  return { path, name: title ? fileNameFor(title, /\.[a-z]\w*(\.gz)?$/i.exec(name)?.[0]) : name };
}

function partsNamed(layer: string | undefined, parts: Part[], title: string): Part[] {
  if (!layer) return parts;
  const names = parts.map(({ part }) => part ?? title);
  const chosen = parts.filter((_, at) => names[at]?.toLowerCase() === layer.toLowerCase());
  if (chosen.length === 0) throw noSuchLayer(layer, names);
  return chosen;
}

async function filtered(
  { draft, part }: Part,
  wanted: Wanted,
  found: Found,
  job: LinkJob,
): Promise<Part> {
  const { content, options } = draft;
  const isFiltered = wanted.area || wanted.where;
  if (content.type !== "parquet") {
    if (isFiltered)
      throw new Problem("invalid_arguments", "area and where choose rows, and this is an image.");
    return { draft, part };
  }
  const notes = [...found.notes, ...(options.notes ?? []), ...found.doubts];
  const doubts = [...(options.doubts ?? []), ...found.doubts];
  if (!isFiltered)
    return { part, draft: Draft.parquet(content.file, { ...options, notes, doubts }) };

  const { file, facts, before } = await rowsMeeting(wanted, content.file, job);
  if (wanted.area && facts.geometryTypes?.some((type) => type !== "Point")) {
    const doubt = "Shapes that only touch the area, or cross its edge, are kept whole.";
    notes.push(doubt);
    doubts.push(doubt);
  }
  if (facts.rows === before)
    return { part, draft: Draft.parquet(file, { ...options, notes, doubts }) };
  notes.push(
    `Of ${count(before, "row")} fetched, ${facts.rows.toLocaleString("en-US")} met the filter.`,
  );
  // Reading the file again would bring back the rows that were left out.
  return {
    part,
    draft: Draft.parquet(file, { name: options.name, title: options.title, notes, doubts }),
  };
}
