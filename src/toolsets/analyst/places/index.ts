import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { fetchFeatures } from "./fetch-features.ts";
import { findPlaces } from "./find-places.ts";
import { geocodeTable } from "./geocode-table.ts";
import { getPlace } from "./get-place.ts";
import { getSearchArea } from "./get-search-area.ts";
import { placesWithinArea } from "./places-within-area.ts";

export function placeTools(services: ToolServices): Tool[] {
  return [findPlaces, getPlace, getSearchArea, placesWithinArea, fetchFeatures, geocodeTable].map(
    (create) => create(services),
  );
}
