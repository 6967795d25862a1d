import { distance } from "fastest-levenshtein";
import { fold } from "../gazetteer/fold.ts";
import { splitName } from "../gazetteer/lookup.ts";

export interface StreetAddress {
  number: string;
  street: string;
  postcode?: string;
  /** The town, then whatever qualifies it. */
  town: string[];
}

/** Each word's short form, then its other spellings. */
const STREET_TYPES = `st street saint, ave avenue av avenida, rd road, blvd boulevard bd, dr drive,
  ln lane, ct court, pl place, sq square, ter terrace, hwy highway, pkwy parkway, cir circle,
  plz plaza, trl trail, aly alley, way, r rua rue`;
const DIRECTIONS = `n north, s south, e east, w west, ne northeast, nw northwest, se southeast,
  sw southwest`;
const ORDINALS = `1st first, 2nd second, 3rd third, 4th fourth, 5th fifth, 6th sixth, 7th seventh,
  8th eighth, 9th ninth, 10th tenth, 11th eleventh, 12th twelfth`;

function shortForms(list: string): Map<string, string> {
  const groups = list.split(",").map((group) => group.trim().split(" "));
  return new Map(
    groups.flatMap(([short = "", ...others]) => [short, ...others].map((word) => [word, short])),
  );
}

const TYPES = shortForms(STREET_TYPES);
const POINTS = shortForms(DIRECTIONS);
const SHORT = new Map([...TYPES, ...POINTS, ...shortForms(ORDINALS)]);

const UNIT =
  /(\b(suite|ste|apt|apartment|unit|floor|room|rm)\b\.?\s*#?|#)\s*(\w*\d[\w-]*|[a-z]\b)/gi;
const NUMBER = String.raw`\d{1,6}(?:[-/]\d{1,4})?[a-z]?`;
const NUMBER_FIRST = new RegExp(String.raw`^(?<number>${NUMBER})\s+(?<street>.*\p{L}.*)$`, "iu");
const NUMBER_LAST = new RegExp(String.raw`^(?<street>\p{L}.*?)\s+(?<number>${NUMBER})$`, "iu");
const POSTCODE =
  /\b(\d{4}-\d{3}|\d{5}(?=-\d{4}\b)|\d{4,6}|[a-z]\d[a-z] ?\d[a-z]\d|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2})\b/i;
const POST_BOX = /^(p\.? ?o\.? )?box \d/i;
const MAX_ADDRESS_LENGTH = 300;

/** Reads "151 Third St, Suite 2, San Francisco, CA 94103" and "Rua Augusta 24, Lisbon" alike. */
export function parseAddress(text: string): StreetAddress | undefined {
  if (text.length > MAX_ADDRESS_LENGTH) return undefined;
  // A house number may stand between commas of its own.
  const joined = text
    .replace(UNIT, "")
    .replace(/^\s*(\d+\w?),|,\s*(\d{1,3}\w?)\s*(?=,|$)/, " $1 $2");
  const parts = splitName(joined.replace(/[^\S\n]+/g, " "));
  // An address may follow the name of the business, but "Springfield 62701" is not one.
  const [first = "", second = ""] = parts;
  const leading = NUMBER_FIRST.exec(first) ?? NUMBER_LAST.exec(first);
  const { number, street } = (leading ?? NUMBER_FIRST.exec(second))?.groups ?? {};
  if (!number || !street || POST_BOX.test(first)) return undefined;
  const after = parts.slice(leading ? 1 : 2);
  const [name, runOn] = after.length > 0 ? [street, ""] : splitAfterType(street);
  const rest = [runOn, ...after].join(",");
  const postcode = POSTCODE.exec(rest)?.[0];
  const town = splitName(rest.replace(POSTCODE, "").replace(/-\d{4}\b/, ""));
  return { number, street: name, postcode, town };
}

/** With no commas, the street ends at its type: "151 3rd St San Francisco". */
function splitAfterType(text: string): [street: string, rest: string] {
  const words = text.split(" ");
  const type = words.findIndex((word, at) => at > 0 && TYPES.has(fold(word)));
  if (type < 0) return [text, ""];
  const next = fold(words[type + 1] ?? "");
  const end = type + (POINTS.has(next) && (next.length <= 2 || type + 2 === words.length) ? 2 : 1);
  return [words.slice(0, end).join(" "), words.slice(end).join(" ")];
}

/** "North Third Street" and "N 3rd St." have the same key. */
export function streetKey(street: string): string {
  return fold(street)
    .replace(/ ?(strasse|str)\b/g, "str")
    .split(" ")
    .map((word) => SHORT.get(word) ?? word)
    .join(" ");
}

/** Whether two keys differ only by a slip of the pen, or by a type or direction that one omits. */
export function areAlike(a: string, b: string): boolean {
  const [one, other] = [anatomyOf(a), anatomyOf(b)];
  const agree = (x: string, y: string) => !x || !y || x === y;
  if (!agree(one.type, other.type) || !agree(one.direction, other.direction)) return false;
  const slips = /\d/.test(one.name + other.name) ? 0 : Math.min(2, Math.floor(one.name.length / 5));
  return one.name !== "" && distance(one.name, other.name) <= slips;
}

function anatomyOf(key: string): { name: string; type: string; direction: string } {
  const words = key.split(" ");
  return {
    name: words.filter((word) => !TYPES.has(word) && !POINTS.has(word)).join(" "),
    type: words.filter((word) => TYPES.has(word)).join(),
    direction: words.filter((word) => POINTS.has(word)).join(),
  };
}
