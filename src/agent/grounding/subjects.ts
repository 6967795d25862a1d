import { spellingsOf } from "./aliases.ts";
import { type Evidence, radiusOf, type Subject } from "./evidence.ts";
import type { Figure } from "./figures.ts";
import type { Prose, Statement } from "./prose.ts";
import { roundsFrom } from "./rounding.ts";
import { contains, keywords, type Span } from "./words.ts";

const BEFORE_RADIUS = /\b(within|radius of)\W*$/i;
const AFTER_RADIUS = /^\W*radius/;
/** "37, down from the earlier search" may mention only the new radius. */
const LOOKS_BACK =
  /\b(from|earlier|vorher|eerder|avant|antes|before|previous(ly)?|original(ly)?|was|were)\b/;

/** The places and radii by which an answer says which search it means. */
export interface Searches {
  places: (Span & { place: string })[];
  radii: Figure[];
}

export function searchesNamed(prose: Prose, { values }: Evidence): Searches {
  const places = values.flatMap(({ tool, title }) => (tool === "get_place" && title ? title : []));
  const searched = values.flatMap((value) => radiusOf(value) ?? []);
  const isRadius = (figure: Figure) =>
    BEFORE_RADIUS.test(prose.before(figure, 14)) ||
    AFTER_RADIUS.test(prose.after(figure, 10)) ||
    searched.some((meters) => isLength(figure, meters));
  return {
    places: [...new Set(places)].flatMap((place) =>
      spellingsOf(place)
        .flatMap((spelling) => prose.words.find(spelling))
        .map((span) => ({ ...span, place })),
    ),
    radii: prose.figures.filter(
      (figure) => figure.unit?.dimension === "length" && isRadius(figure),
    ),
  };
}

function isLength(figure: Figure, meters: number): boolean {
  return roundsFrom(figure, meters / (figure.unit?.size ?? 1));
}

/** Whether a figure of a search or query that was since redone is passed off as today's. */
export function isOutOfDate(
  { replacedBy }: Subject,
  { figure, sentence }: Statement,
  prose: Prose,
  named: Searches,
): boolean {
  if (!replacedBy || LOOKS_BACK.test(prose.slice(sentence))) return false;
  const saysWhich = named.radii.some((radius) => contains(sentence, radius));
  const givesBoth = prose.figures.some(
    (other) =>
      other.start !== figure.start &&
      contains(sentence, other) &&
      roundsFrom(other, replacedBy.rows),
  );
  const namesIt = keywords(prose.slice(sentence)).some((word) => replacedBy.dropped.has(word));
  return !saysWhich && !givesBoth && !namesIt;
}

/** Whether the words round a figure tie it to another place or radius than the result's. */
export function isAboutAnother(
  { places, radiusMeters }: Subject,
  { figure, clause, sentence }: Statement,
  prose: Prose,
  named: Searches,
): boolean {
  const closest = <Item extends Span>(items: Item[]) => {
    const inClause = items.filter((item) => contains(clause, item));
    return inClause.length > 0 ? inClause : items.filter((item) => contains(sentence, item));
  };
  const saidPlaces = closest(named.places);
  const saidRadii = closest(named.radii.filter(({ start }) => start !== figure.start));
  const isElsewhere =
    places.length > 0 &&
    saidPlaces.length > 0 &&
    !saidPlaces.some(({ place }) => places.includes(place));
  const isOtherSize =
    radiusMeters !== undefined &&
    saidRadii.length > 0 &&
    !saidRadii.some((radius) => isLength(radius, radiusMeters));
  return (isElsewhere || isOtherSize) && !LOOKS_BACK.test(prose.slice(clause));
}
