import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import type { LonLat } from "../../geometry/sphere.ts";
import { request } from "../../outbound/request.ts";
import type { Source } from "../../wire/values.ts";

export const PHOTON_SOURCE: Source = {
  name: "Photon geocoder",
  licence: "ODbL",
  credit: "© OpenStreetMap contributors",
};

const words = z.string().optional();
const hitSchema = z.object({
  geometry: z.object({ coordinates: z.tuple([z.number(), z.number()]) }),
  properties: z.object({
    name: words,
    housenumber: words,
    street: words,
    postcode: words,
    city: words,
    state: words,
    country: words,
    osm_key: words,
    osm_value: words,
  }),
});
const replySchema = z.object({ features: z.array(hitSchema) });

export type Hit = z.output<typeof hitSchema>["properties"] & { centre: LonLat };

/** Photon always offers something, however unlike the text: the caller must judge each hit. */
export async function askPhoton(url: string, text: string, signal?: AbortSignal): Promise<Hit[]> {
  const query = new URLSearchParams({ q: text, limit: "5" });
  const reply = await request(`${url.replace(/\/api$/, "")}/api?${query}`, {
    signal,
    timeoutMs: 10_000,
  });
  const { data } = replySchema.safeParse(parseJson(reply.body.toString()));
  if (!reply.ok || !data) {
    const answer = reply.ok ? "something other than Photon's GeoJSON" : `status ${reply.status}`;
    throw new Problem("unreachable", `The geocoder (GEOCODER_URL) answered with ${answer}.`, {
      status: 502,
    });
  }
  return data.features.map(({ geometry, properties }) => ({
    ...properties,
    centre: geometry.coordinates,
  }));
}
