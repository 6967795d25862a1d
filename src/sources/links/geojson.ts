import { z } from "zod";
import { isRecord } from "../../base/json.ts";
import { digestOf } from "./paging.ts";
import type { Row } from "./service.ts";

/** GeoServer makes these up anew for each request, where a table has no key. */
const PASSING_ID = /\.fid-/;

export const collectionSchema = z.object({
  features: z.array(z.custom<Record<string, unknown>>(isRecord)),
  crs: z.unknown().optional(),
  numberMatched: z.number().optional().catch(undefined),
});

export function rowOf({ id: given, properties, geometry }: Record<string, unknown>): Row {
  const id = given == null || PASSING_ID.test(String(given)) ? undefined : given;
  const cells = { ...(id !== undefined && { id }), ...(isRecord(properties) && properties) };
  return {
    // Nothing makes a publisher's ids differ.
    key: id === undefined ? undefined : digestOf([cells, geometry]),
    properties: cells,
    shape: isRecord(geometry) ? geometry : null,
  };
}
