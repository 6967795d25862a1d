import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import type { LonLat } from "../../geometry/ellipsoid.ts";
import { type Reply, request } from "../../outbound/request.ts";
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

/**
 * Photon's hits with English names, and then, for a caller that reads on, with local ones (東京都).
 * It always offers something, however unlike the text: the caller must judge each hit.
 */
export async function* askPhoton(
  url: string,
  text: string,
  signal?: AbortSignal,
): AsyncGenerator<Hit[]> {
  const ask = (more?: { lang: string }) =>
    request(
      `${url.replace(/\/api$/, "")}/api?${new URLSearchParams({ q: text, limit: "5", ...more })}`,
      { signal, timeoutMs: 10_000 },
    );
  const english = await ask({ lang: "en" });
  // A server that was set up without English refuses it.
  if (english.status !== 400) yield hitsIn(english);
  yield hitsIn(await ask());
}

function hitsIn(reply: Reply): Hit[] {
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
