import { overtureFile, travel } from "../../support/overture-files.ts";
import { MUSEUM, place } from "../../support/places-fixture.ts";

const PLACES = 10_000;
const RADIUS_METERS = 3000;
const GOLDEN_ANGLE = 137.508;
const KINDS = ["art_museum", "cafe", "restaurant", "coffee_shop", "pharmacy"];
const MUSEUMS = PLACES / KINDS.length;

/** Evenly spread places. Every fifth is a museum, with about 25 cafes within 250 m. */
export function cityFile() {
  const places = Array.from({ length: PLACES }, (_, at) => {
    const kind = KINDS[at % KINDS.length];
    const name = `${kind === "art_museum" ? "Museum" : "Shop"} ${Math.floor(at / KINDS.length)}`;
    const meters = RADIUS_METERS * Math.sqrt(at / PLACES);
    const position = travel(MUSEUM.at, meters, at * (GOLDEN_ANGLE + (at % KINDS.length)));
    return place(kind === "art_museum" ? name : `${name}-${at % KINDS.length}`, kind, position);
  });
  return overtureFile("place", places);
}

/** Each question is about another museum, so that no result is stored already. */
export function questions() {
  let asked = 0;
  return () => `Which cafes are within 250 m of Museum ${asked++ % MUSEUMS}?`;
}
