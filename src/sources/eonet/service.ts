import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { request } from "../../outbound/request.ts";
import type { Bbox } from "../../wire/values.ts";

export const CATEGORIES = [
  "wildfires",
  "severeStorms",
  "floods",
  "volcanoes",
  "seaLakeIce",
  "dustHaze",
  "drought",
  "earthquakes",
  "landslides",
  "snow",
  "tempExtremes",
  "waterColor",
  "manmade",
] as const;

export type Category = (typeof CATEGORIES)[number];

/** The service has no pages, so one reply holds them all. */
export const MAX_EVENTS = 25_000;
const SILENCE_MS = 90_000;

const observationSchema = z.object({
  date: z.iso.datetime({ offset: true, local: true }),
  type: z.string(),
  coordinates: z.unknown(),
  magnitudeValue: z.number().nullish(),
  magnitudeUnit: z.string().nullish(),
});

const eventSchema = z.object({
  id: z.string(),
  title: z.string(),
  closed: z.string().nullish(),
  categories: z.array(z.object({ id: z.string() })),
  sources: z.array(z.object({ id: z.string(), url: z.string().nullish() })),
  geometry: z.array(observationSchema),
});

const replySchema = z.object({ events: z.array(eventSchema) });

export type ListedEvent = z.output<typeof eventSchema>;
export type Observation = z.output<typeof observationSchema>;

export interface Listing {
  category?: Category;
  /** Days, both included. */
  start: string;
  end: string;
  /** Within ±180°. */
  box?: Bbox;
}

/** The events with an observation in the period, each with its whole track. */
export async function listEvents(
  serviceUrl: string,
  { category, start, end, box }: Listing,
  signal?: AbortSignal,
): Promise<ListedEvent[]> {
  // The default is open events only, and hardly a flood is left open.
  const query = new URLSearchParams({ status: "all", start, end, limit: `${MAX_EVENTS + 1}` });
  if (category) query.set("category", category);
  if (box)
    query.set("bbox", [box[0], box[3], box[2], box[1]].map((edge) => edge.toFixed(2)).join());
  const reply = await request(`${serviceUrl}/events?${query}`, { signal, timeoutMs: SILENCE_MS });
  // Its JSON may be labelled as RSS, so the label is not read.
  const { data } = replySchema.safeParse(parseJson(reply.body.toString()));
  if (!reply.ok || !data) {
    const detail = `NASA's EONET answered ${reply.status} with no list of events. Try again later.`;
    throw new Problem("unreachable", detail, { status: 502 });
  }
  if (data.events.length <= MAX_EVENTS) return data.events;
  throw new Problem(
    "too_large",
    `That is more than ${count(MAX_EVENTS, "event")}, so none were kept.`,
    {
      fixHint: "Give a category, an area or a shorter period.",
    },
  );
}
