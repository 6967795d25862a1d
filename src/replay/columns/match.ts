import { distance } from "fastest-levenshtein";
import { Problem } from "../../base/problem.ts";
import { wordsOf } from "../../formats/columns/names.ts";
import type { ColumnSketch } from "../../wire/recipes.ts";
import { likeness } from "./sketch.ts";

/** Cells less alike than this are another column's, if a different one's are `ALIKE`. */
const UNLIKE = 0.34;
const ALIKE = 0.7;
/** Past this many pairs, none is proposed. */
const MAX_PAIRS = 40_000;

export interface Match {
  /** By earlier column, the new one that it is. Null: it is gone. */
  settled: Map<string, string | null>;
  /** Earlier columns that only a person can place, and the new ones that are left for them. */
  open: ColumnSketch[];
  left: ColumnSketch[];
}

/** By earlier column, what a person has said that a file calls it. */
export interface Answered {
  given: Map<string, string | null>;
  lastTime: Map<string, string>;
}

export interface Proposal {
  proposed: string | null;
  why: string;
}

/**
 * Settles only what takes no guess: what a person has `given`, or gave last time, and a column of the
 * same name, in any letter case and order, unless its cells have plainly changed places with another's.
 */
export function matchColumns(
  earlier: ColumnSketch[],
  present: ColumnSketch[],
  { given, lastTime }: Answered,
): Match {
  const byName = (sketches: ColumnSketch[]) => {
    const known = new Map(sketches.map((sketch) => [sketch.name.toLowerCase(), sketch]));
    return (name: string) => known.get(name.toLowerCase());
  };
  const [then, now] = [byName(earlier), byName(present)];
  const settled: Match["settled"] = new Map();
  const taken = new Map<ColumnSketch, string>();
  const settle = (name: string, column: ColumnSketch) => {
    if (taken.has(column)) {
      const detail = `The mapping takes “${column.name}” for both “${taken.get(column)}” and “${name}”. Choose one.`;
      throw new Problem("invalid_mapping", detail);
    }
    taken.set(column, name);
    settled.set(name, column.name);
  };
  for (const { name } of earlier) {
    const source = given.get(name);
    const column = source && now(source);
    if (column) settle(name, column);
    else if (source === null) settled.set(name, null);
  }
  for (const was of earlier.filter(({ name }) => !settled.has(name))) {
    const [column, namesake] = [now(lastTime.get(was.name) ?? ""), now(was.name)];
    if (!column || taken.has(column)) continue;
    // The file may have gone back to its first names.
    const fits = (other?: ColumnSketch) => (other && likeness(was, other)) ?? 0;
    if (fits(namesake) <= fits(column)) settle(was.name, column);
  }

  const isUnlike = (was?: ColumnSketch, is?: ColumnSketch) =>
    !was || !is || (likeness(was, is) ?? 1) < UNLIKE;
  const strays = present.filter((it) => !taken.has(it) && isUnlike(then(it.name), it));
  const hasMoved = (was: ColumnSketch) =>
    isUnlike(was, now(was.name)) && strays.some((other) => (likeness(was, other) ?? 0) >= ALIKE);
  for (const was of earlier.filter(({ name }) => !settled.has(name))) {
    const namesake = now(was.name);
    if (namesake && !taken.has(namesake) && !hasMoved(was)) settle(was.name, namesake);
  }
  const open = earlier.filter(({ name }) => !settled.has(name));
  return { settled, open, left: present.filter((column) => !taken.has(column)) };
}

/** The likeliest new column for each open one, with the evidence. It is only ever put to a person. */
export function propose(
  { open, left }: Match,
  earlier: ColumnSketch[],
  present: ColumnSketch[],
): Map<string, Proposal> {
  const isOnly = (column: ColumnSketch, among: ColumnSketch[]) =>
    among.every((other) => other === column || other.type !== column.type);
  const weigh = (was: ColumnSketch, now: ColumnSketch) => {
    const [cells = 0, name] = [likeness(was, now), nameLikeness(was.name, now.name)];
    const isSameType = !was.type || !now.type || was.type === now.type;
    const isInPlace = earlier.indexOf(was) === present.indexOf(now);
    const evidence = [
      name >= 0.5 && name < 1 && "a similar name",
      cells >= (was.marks ? UNLIKE : ALIKE) &&
        (was.marks ? "the same values" : "numbers of the same size"),
      isSameType && isOnly(was, open) && isOnly(now, left) && "no other new column of its type",
    ].filter((it) => it !== false);
    const score = cells + (name < 1 ? name : 0) + (isInPlace ? 0.2 : 0) - (isSameType ? 0 : 1);
    return { was, now, score, evidence };
  };
  const pairs =
    open.length * left.length > MAX_PAIRS
      ? []
      : open.flatMap((was) => left.map((now) => weigh(was, now)));

  const proposals = new Map<string, Proposal>();
  const taken = new Set<ColumnSketch>();
  for (const { was, now, evidence } of pairs.sort((a, b) => b.score - a.score)) {
    if (evidence.length === 0 || proposals.has(was.name) || taken.has(now)) continue;
    taken.add(now);
    const why = `${evidence.join(", ")}.`.replace(/^./, (first) => first.toUpperCase());
    proposals.set(was.name, { proposed: now.name, why });
  }
  return proposals;
}

function nameLikeness(was: string, now: string): number {
  if (was.toLowerCase() === now.toLowerCase()) return 1;
  const [these, those] = [wordsOf(was), wordsOf(now)];
  const isShared = (word: string) =>
    those.some(
      (other) =>
        word === other ||
        (word.length > 2 && other.length > 2 && (other.startsWith(word) || word.startsWith(other))),
    );
  const words = these.filter(isShared).length / Math.max(these.length, those.length, 1);
  const [a, b] = [these.join(""), those.join("")];
  return Math.min(0.99, Math.max(words, 1 - distance(a, b) / Math.max(a.length, b.length, 1)));
}
