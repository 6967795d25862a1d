import { travel } from "./overture-files.ts";
import { place } from "./places-fixture.ts";
import { calling } from "./scripted-app.ts";

const HALL = [-122.4, 37.78];
const cafe = (name, meters, bearing, confidence = 0.9) => ({
  ...place(name, "cafe", travel(HALL, meters, bearing)),
  id: `id-${name}`,
  confidence,
});
const UNCHANGED = [
  { ...place("Harbour Music Hall", "music_venue", HALL), id: "id-hall" },
  cafe("Anchor", 100.2, 0),
  cafe("Copper Kettle", 310, 200),
  cafe("Eastgate", 2000, 90),
  cafe("Westgate", 2000, 225),
  cafe("Northgate", 2000, 0),
];

/** Four cafes lie within 500 m of the hall. */
export const CAFES = [...UNCHANGED, cafe("Bluebird", 220, 110), cafe("Dockside", 420, 290)];

/** Of those, one has gone and one is less sure, and two are new. */
export const NEWER_CAFES = [
  ...UNCHANGED,
  cafe("Bluebird", 220, 110, 0.8),
  cafe("Fig Tree", 380, 45),
  cafe("Gannet", 450, 160),
];

export const RENTS = "district,renters\nHarbour,4820\nHillside,3115\nOld Town,1260\n";

/** One turn that makes `place_1`, `search_area_1` and `places_1`. */
export function findCafes(thread, model) {
  const search_bbox = [-122.41, 37.77, -122.39, 37.79];
  model.script(
    calling("get_place", { place_name: "Harbour Music Hall", search_bbox }),
    calling("get_search_area", { place: "@state:place", buffer_km: 0.5 }),
    calling("places_within_area", { category: "cafes", area: "@state:search_area" }),
    "There are **{{4 | count(*) FROM places_1}}** cafes within 500 m. The nearest is {{Anchor | arg_min(name, distance_m) FROM places_1}}, {{100 m | min(distance_m) FROM places_1}} away.",
  );
  return thread.ask("Which cafes are within 500 m of the Harbour Music Hall?");
}
