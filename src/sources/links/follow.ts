import { open } from "node:fs/promises";
import { unescape as unescapePath } from "node:querystring";
import { Problem } from "../../base/problem.ts";
import { tidyFileName } from "../../formats/reading/read.ts";
import { downloadTo } from "../../outbound/download.ts";
import { withAbout } from "./about.ts";
import { choose } from "./choose.ts";
import { refuseIfNotWhole } from "./not-whole.ts";
import type { About, Feed, LinkJob, Opened, Service } from "./service.ts";
import { SERVICES } from "./services/index.ts";

/** A catalogue's entry, its file, a Hub page, an item, a service and a layer, with room to spare. */
const MAX_STEPS = 10;
const END_BYTES = 32_768;

/** Where a link leads. */
export interface Found {
  about: About;
  notes: string[];
  doubts: string[];
  /** The last address on the way. */
  url: URL;
  data: { feed: Feed } | { path: string; name: string };
  /** The layer that was asked for, if there was never a choice of them. */
  layer?: string;
}

/** Follows a link through catalogues, redirects and lists of layers, to a feed or a file. */
export async function follow(link: URL, layer: string | undefined, job: LinkJob): Promise<Found> {
  const found: Omit<Found, "data"> = { about: {}, notes: [], doubts: [], url: link, layer };
  const tried = new Set<string>();
  let chosen: URL | undefined;

  async function openAs(url: URL, fits: (service: Service) => unknown) {
    for (const [index, service] of SERVICES.entries()) {
      if (tried.has(`${index} ${url}`) || !fits(service)) continue;
      tried.add(`${index} ${url}`);
      const opened = await service.open(url, job);
      if (opened) return opened;
    }
    return undefined;
  }
  const openLink = (url: URL) => openAs(url, (service) => service.recognises(url));

  let opened: Opened = { link };
  for (let step = 0; step < MAX_STEPS * 2; step++) {
    found.about = withAbout(found.about, opened.about);
    found.notes.push(...(opened.notes ?? []));
    found.doubts.push(...(opened.doubts ?? []));
    if ("feed" in opened) return { ...found, data: opened };
    if ("link" in opened) {
      found.url = opened.link;
      opened = (await openLink(opened.link)) ?? { file: opened.link };
    } else if ("choices" in opened) {
      const choice = choose(opened.choices, found.about.title ?? "The link", found.layer, chosen);
      if (opened.choices.length > 1) found.about = { ...found.about, title: choice.label };
      found.layer = undefined;
      chosen = choice.link;
      opened = { link: choice.link };
    } else if (opened.path) {
      return { ...found, data: { path: opened.path, name: nameOf(opened.file) } };
    } else {
      const path = await job.scratch("download");
      const { url, fileName } = await downloadTo(
        path,
        opened.file,
        job.config,
        job.signal,
        job.progress,
      );
      const ends = await endsOf(path);
      // What looked like a file may be a short link to a service, or one page of it.
      const service: Opened | undefined =
        (url.href === opened.file.href ? undefined : await openLink(url)) ??
        (await openAs(url, ({ recognisesReply }) => recognisesReply?.(ends)));
      if (!service) {
        refuseIfNotWhole(ends, url);
        return {
          ...found,
          data: { path, name: fileName ? tidyFileName(fileName) : nameOf(opened.file) },
        };
      }
      opened = service;
    }
  }
  throw new Problem(
    "load_failed",
    "The link leads on from one service to another, and to no data.",
  );
}

function nameOf({ pathname }: URL): string {
  return tidyFileName(unescapePath(pathname.replace(/\/$/, "")));
}

/** A service says what it is, and that there is more, before its rows or after them. */
async function endsOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const read = async (position: number, length: number) =>
      String((await file.read({ buffer: Buffer.alloc(length), position })).buffer);
    if (size <= 2 * END_BYTES) return await read(0, size);
    return `${await read(0, END_BYTES)}\n${await read(size - END_BYTES, END_BYTES)}`;
  } finally {
    await file.close();
  }
}
