import { Problem } from "../../../base/problem.ts";
import { boxesAround } from "../../../geometry/boxes.ts";
import { splitName } from "../../../sources/gazetteer/lookup.ts";
import { addressOf } from "../../../sources/geocoder/grade.ts";
import { type Located, locateAddresses } from "../../../sources/geocoder/index.ts";
import { parseAddress } from "../../../sources/geocoder/street-address.ts";
import type { Found, SearchContext } from "./found.ts";
import type { PlaceQuery } from "./search-order.ts";

const NEARBY_METERS = 15_000;

/** At most one is set. A failure is not thrown, as the text may yet be the name of a place. */
export interface AddressOutcome {
  exact?: Found;
  rough?: Found;
  failure?: Problem;
}

export async function findAddress(
  finder: SearchContext,
  query: PlaceQuery,
): Promise<AddressOutcome> {
  const { text, near, boxes } = query;
  if (!parseAddress(text)) return {};
  const centre = typeof near === "object" ? near : await query.lastPlace?.();
  try {
    const [located] = await locateAddresses(finder, [text], {
      near: typeof near === "string" ? splitName(near) : undefined,
      around: boxes ?? (centre && boxesAround(centre, NEARBY_METERS)),
      signal: finder.signal,
    });
    return located ? outcomeOf(located) : {};
  } catch (error) {
    if (error instanceof Problem) return { failure: error };
    throw error;
  }
}

function outcomeOf({ point, quality, note, source }: Located): AddressOutcome {
  if (quality === "ambiguous")
    return {
      failure: new Problem(
        "ambiguous_place",
        `${note}. The town, state or postcode would settle which.`,
      ),
    };
  if (!point) return {};
  const address = addressOf(point);
  const found: Found = {
    name: address,
    label: address,
    category: "address",
    centre: point.centre,
    address,
    sources: source ? [source] : [],
    notes: [`Match quality: ${quality}.`],
    doubts: note ? [`The address was not found as written. ${note}.`] : [],
  };
  return quality === "exact" ? { exact: found } : { rough: found };
}
