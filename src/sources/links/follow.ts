import { Problem } from "../../base/problem.ts";
import type { LocalFile } from "../../formats/reading/read.ts";
import { withAbout } from "./about.ts";
import { choose } from "./choose.ts";
import { download } from "./download.ts";
import type { About, Feed, LinkJob, Opened, Service } from "./service.ts";
import { SERVICES } from "./services/index.ts";
import { doubtOnPaging, refuseIfNotWhole, statedTotal } from "./whole-file.ts";

/** From a catalogue's entry to a layer, by way of a Hub page, an item and a service, takes ten. */
const MAX_STEPS = 20;

/** Where a link leads. */
export interface Found {
  about: About;
  notes: string[];
  doubts: string[];
  filters: string[];
  /** The rows that a file says that there are. */
  total?: number;
  /** The last address on the way. */
  url: URL;
  data: { feed: Feed } | LocalFile;
  /** The layer that was asked for, if there was never a choice of them. */
  layer?: string;
}

/** Follows a link through catalogues, redirects and lists of layers, to a feed or a file. */
export async function follow(link: URL, layer: string | undefined, job: LinkJob): Promise<Found> {
  const found: Omit<Found, "data"> = {
    about: {},
    notes: [],
    doubts: [],
    filters: [],
    url: link,
    layer,
  };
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
  for (let step = 0; step < MAX_STEPS; step++) {
    found.about = withAbout(found.about, opened.about);
    found.notes.push(...(opened.notes ?? []));
    found.doubts.push(...(opened.doubts ?? []));
    found.filters.push(...(opened.filters ?? []));
    if ("feed" in opened) return { ...found, data: opened };
    if ("saved" in opened) return { ...found, data: opened.saved };
    if ("link" in opened) {
      found.url = opened.link;
      opened = (await openLink(opened.link)) ?? { file: opened.link };
    } else if ("choices" in opened) {
      const choice = choose(opened.choices, found.about.title ?? "The link", found.layer, chosen);
      if (opened.choices.length > 1) found.about = { ...found.about, title: choice.label };
      found.layer = undefined;
      chosen = choice.link;
      opened = { link: choice.link };
    } else {
      const reply = await download(opened.file, job);
      const { url, ends, saved } = reply;
      // What looked like a file may be a short link to a service, or one page of it.
      const service: Opened | undefined =
        (url.href === opened.file.href ? undefined : await openLink(url)) ??
        (await openAs(url, ({ recognisesReply }) => recognisesReply?.(ends)));
      if (service && !("file" in service && service.file.href === url.href)) opened = service;
      else {
        refuseIfNotWhole(reply);
        found.total = statedTotal(reply);
        opened = { about: service?.about, doubts: doubtOnPaging(opened.file), saved };
      }
    }
  }
  throw new Problem(
    "load_failed",
    "The link leads on from one service to another, and to no data.",
  );
}
