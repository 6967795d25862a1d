import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import type { LonLat } from "../../geometry/ellipsoid.ts";
import { request } from "../../outbound/request.ts";
import { MODES, type Traveller } from "../../routing/modes.ts";

const COSTINGS = {
  walk: { costing: "pedestrian", speed: "walking_speed" },
  bike: { costing: "bicycle", speed: "cycling_speed" },
  drive: { costing: "auto", speed: "fixed_speed" },
};

/** Unconnected regions, no street near, and no path. */
const NO_WAY = [170, 171, 442];
/** Pairs, minutes, contours and distance. */
const PAST_A_LIMIT = [150, 151, 152, 154];
const PATIENCE_MS = 120_000;

const errorSchema = z.object({ error_code: z.number(), error: z.string() });

export interface Client {
  /** Undefined if Valhalla says that there is no way. */
  ask<Reply>(path: string, body: object, schema: z.ZodType<Reply>): Promise<Reply | undefined>;
  location(point: LonLat): object;
}

export function valhallaClient(url: string, traveller: Traveller, signal: AbortSignal): Client {
  const { mode, kmh = mode === "drive" ? undefined : MODES[mode].kmh } = traveller;
  const { costing, speed } = COSTINGS[mode];
  const common = { costing, ...(kmh && { costing_options: { [costing]: { [speed]: kmh } } }) };
  return {
    // Left to itself, it takes a street from 35 km away and does not say so.
    location: ([lon, lat]) => ({ lon, lat, search_cutoff: MODES[mode].maxGapMeters }),

    async ask(path, body, schema) {
      // A hosted server's key is in the query.
      const address = new URL(url);
      address.pathname = `${address.pathname.replace(/\/$/, "")}/${path}`;
      const reply = await request(address.href, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ ...body, ...common }),
        timeoutMs: PATIENCE_MS,
        signal,
      });
      const content = parseJson(reply.body.toString());
      const { data } = schema.safeParse(content);
      if (reply.ok && data) return data;
      const { data: refusal } = errorSchema.safeParse(content);
      if (refusal && NO_WAY.includes(refusal.error_code)) return undefined;
      if (refusal)
        throw new Problem(
          PAST_A_LIMIT.includes(refusal.error_code) ? "too_large" : "router_refused",
          `The router (ROUTER_URL) refused: ${cut(refusal.error, 200)}.`,
        );
      const answer = reply.ok ? "something other than Valhalla's JSON" : `status ${reply.status}`;
      throw new Problem("unreachable", `The router (ROUTER_URL) answered with ${answer}.`, {
        status: 502,
      });
    },
  };
}
