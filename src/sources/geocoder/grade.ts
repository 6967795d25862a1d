import { distanceMeters, type LonLat } from "../../geometry/ellipsoid.ts";
import { fold } from "../gazetteer/fold.ts";
import { areAlike, type StreetAddress, streetKey } from "./street-address.ts";

/** From best to worst. The last two have no location. */
export const QUALITIES = ["exact", "close", "street", "town", "ambiguous", "none"] as const;

export interface AddressPoint {
  number: string | null;
  street: string;
  postcode: string | null;
  locality: string | null;
  centre: LonLat;
}

export interface Match {
  quality: (typeof QUALITIES)[number];
  point?: AddressPoint;
  /** Why it is not exact. */
  note?: string;
}

/** Points for one address that lie further apart than this are different doors. */
const SAME_DOOR_METERS = 250;

export function addressOf({ number, street, locality, postcode }: AddressPoint): string {
  return [
    [number, street],
    [locality, postcode],
  ]
    .map((words) => words.filter(Boolean).join(" "))
    .filter(Boolean)
    .join(", ");
}

/** Picks the point that an address means, and says how sure that is. `townKeys` are folded names. */
export function grade(wanted: StreetAddress, townKeys: string[], points: AddressPoint[]): Match {
  const key = streetKey(wanted.street);
  const streets = [...new Set(points.map(({ street }) => street))];
  const same = streets.filter((street) => streetKey(street) === key);
  const accepted =
    same.length > 0 ? same : streets.filter((street) => areAlike(key, streetKey(street)));
  const onStreet = points.filter(({ street }) => accepted.includes(street));

  const hasPostcode = ({ postcode }: AddressPoint) =>
    Boolean(wanted.postcode && postcode && compact(postcode).startsWith(compact(wanted.postcode)));
  const inTown = ({ locality }: AddressPoint) => townKeys.includes(fold(locality ?? ""));
  const nearest = (among: AddressPoint[]) => preferring(preferring(among, hasPostcode), inTown);

  const doors = nearest(
    onStreet.filter(
      ({ number }) =>
        digitsOf(number) === digitsOf(wanted.number) &&
        compact(number ?? "") === compact(wanted.number),
    ),
  );
  const [door] = doors;
  if (!door) return onlyStreet(wanted, nearest(onStreet));
  const rival = doors.find(({ centre }) => distanceMeters(centre, door.centre) > SAME_DOOR_METERS);
  if (rival)
    return { quality: "ambiguous", note: `Could be ${addressOf(door)} or ${addressOf(rival)}` };

  const doubts = [
    same.length === 0 && "The street is written differently",
    wanted.postcode && door.postcode && !hasPostcode(door) && "The postcode differs",
    townKeys.length > 0 &&
      door.locality &&
      !inTown(door) &&
      !hasPostcode(door) &&
      "The town differs",
  ].filter(Boolean);
  if (doubts.length === 0) return { quality: "exact", point: door };
  return { quality: "close", point: door, note: doubts.join(". ") };
}

function onlyStreet(wanted: StreetAddress, points: AddressPoint[]): Match {
  const gap = ({ number }: AddressPoint) => Math.abs(digitsOf(number) - digitsOf(wanted.number));
  const numbered = points.filter((point) => Number.isFinite(gap(point)));
  const point = numbered.sort((a, b) => gap(a) - gap(b))[0] ?? points[0];
  if (!point) return { quality: "none", note: "No such street was found" };
  const placed = point.number ? `at number ${point.number}` : "on the street";
  return {
    quality: "street",
    point,
    note: `There is no number ${wanted.number}; placed ${placed}`,
  };
}

function digitsOf(number: string | null): number {
  return Number.parseInt(number ?? "", 10);
}

function preferring<Item>(items: Item[], test: (item: Item) => boolean): Item[] {
  return items.some(test) ? items.filter(test) : items;
}

function compact(text: string): string {
  return fold(text).replaceAll(" ", "");
}
