import type { Claim } from "../../wire/grounding.ts";
import type { Evidence, Subject } from "./evidence.ts";
import { roundsFrom } from "./figures.ts";
import { occurrences, spellingsOf } from "./mentions.ts";
import type { Prose, Statement } from "./prose.ts";
import type { Measure } from "./units.ts";
import { contains, type Span, tokenise } from "./words.ts";

/** A figure's way back to the data. */
export interface Trace {
  status: "supported" | "derived";
  source: NonNullable<Claim["source"]>;
  /** Unrounded, for figures that are worked out from this one. */
  value: number;
  measure: Measure;
}

export const PLAIN: Measure = { scale: 1 };

/** Whether the words round a figure tie it to another place or radius than the result's. */
export function isAboutAnother(
  subject: Subject,
  statement: Statement,
  prose: Prose,
  evidence: Evidence,
): boolean {
  const tokens = tokenise(prose.text);
  const places = evidence.values.flatMap(({ tool, title }) =>
    tool === "get_place" && title ? title : [],
  );
  const named = [...new Set(places)].flatMap((place) =>
    spellingsOf(place).flatMap((spelling) =>
      occurrences(spelling, tokens).map((span) => ({ ...span, place })),
    ),
  );
  const radii = prose.figures.filter(
    ({ unit, start, end }) =>
      unit?.dimension === "length" &&
      start !== statement.figure.start &&
      (/\b(within|at|to|radius of)\W*$/i.test(prose.text.slice(Math.max(0, start - 14), start)) ||
        /^\W*radius/.test(prose.text.slice(end, end + 10))),
  );
  const closest = <Item extends Span>(items: Item[]) => {
    const inClause = items.filter((item) => contains(statement.clause, item));
    return inClause.length > 0
      ? inClause
      : items.filter((item) => contains(statement.sentence, item));
  };

  const { radiusMeters } = subject;
  const [saidPlaces, saidRadii] = [closest(named), closest(radii)];
  const isElsewhere =
    subject.places.length > 0 &&
    saidPlaces.length > 0 &&
    !saidPlaces.some(({ place }) => subject.places.includes(place));
  const isOtherSize =
    radiusMeters !== undefined &&
    saidRadii.length > 0 &&
    !saidRadii.some((radius) => roundsFrom(radius, radiusMeters / (radius.unit?.size ?? 1)));
  // "37, down from the earlier search" may mention only the new radius.
  return (
    (isElsewhere || isOtherSize) &&
    !/\b(from|earlier|before|previous(ly)?|was|were)\b/.test(prose.slice(statement.clause))
  );
}
