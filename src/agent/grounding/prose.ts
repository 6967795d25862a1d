import type { Figure } from "./figures.ts";
import { around, type Layout, layoutOf } from "./layout.ts";
import { findMentions, type Mention } from "./mentions.ts";
import type { Sheet } from "./sheets.ts";
import { measureOfName } from "./units.ts";
import { contains, keywords, overlaps, type Span, WordIndex } from "./words.ts";

/** A figure in its sentence. */
export interface Statement {
  /** With the unit of its table column, if only the header gives it. */
  figure: Figure;
  sentence: Span;
  clause: Span;
  /** The header of its column, if it is in a table. */
  header?: Span;
  /** The sentence, and the header of the figure's column if it is in a table. */
  wording: string;
  /** What is said of the figure, by how close: its noun or header weighs most. */
  weights: Map<string, number>;
}

/** How much a word says of a figure, by where it stands. */
const WEIGHTS = { leadIn: 0.25, sentence: 0.5, beside: 1, noun: 2 };
/** The words of a longer sentence than this are read only near the figure. */
const SENTENCE_REACH = 400;

const PRONOUN = /^\W{0,12}(it|its|that|this|they|their)\b/i;
/** Under such a heading, "669 m" is no length. */
const COUNTED_IN_MILLIONS = /population|people|residents|gdp|revenue/i;
const ITEM = /^\s*([-*+]\s|\d+[.)]|\|)/;
const NESTED_ITEM = /^\s+[-*]/;
/** What stands between a figure and a name after it that it belongs to: "6 cafes", "12 shops in Alfama". */
const LEADS_ON = /^[\s*]*(\(|(are|is) )?$|^[^\d)]*\b(in|for|at|near|off|en|à)\s(the )?\**$/;

/** An answer's sentences and clauses, and which rows each figure in it is about. */
export class Prose {
  readonly text: string;
  readonly figures: Figure[];
  readonly sheets: Sheet[];
  readonly mentions: Mention[];
  readonly words: WordIndex;
  readonly #layout: Layout;
  /** The figures that are no part of a name. */
  readonly #free: Figure[];

  constructor(text: string, figures: Figure[], sheets: Sheet[]) {
    this.text = text;
    this.figures = figures;
    this.sheets = sheets;
    this.words = new WordIndex(text);
    this.mentions = findMentions(text, this.words, sheets);
    this.#layout = layoutOf(text, this.mentions);
    this.#free = figures.filter((figure) => !around(this.mentions, figure));
  }

  before({ start }: Span, length: number): string {
    return this.text.slice(Math.max(0, start - length), start);
  }

  after({ end }: Span, length: number): string {
    return this.text.slice(end, end + length);
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  statementOf(found: Figure): Statement {
    const near = (parts: Span[]): Span => {
      const { start, end } = around(parts, found) ?? found;
      return {
        start: Math.max(start, found.start - SENTENCE_REACH),
        end: Math.min(end, found.end + SENTENCE_REACH),
      };
    };
    const [sentence, clause] = [near(this.#layout.sentences), near(this.#layout.clauses)];
    const header = around(this.#layout.cells, found)?.header;
    const heading = header ? this.slice(header).trim().slice(0, SENTENCE_REACH) : "";
    const figure = underHeading(found, heading);

    const inClause = this.#free.filter((other) => contains(clause, other));
    const start = inClause.findLast((other) => other.end <= found.start)?.end ?? clause.start;
    const end = inClause.find((other) => other.start >= found.end)?.start ?? clause.end;
    const weights = new Map<string, number>();
    const weigh = (words: string[], weight: number) => {
      for (const word of words) weights.set(word, weight);
    };
    const leadIn = this.#antecedent(sentence);
    if (leadIn) weigh(keywords(this.slice(leadIn).slice(-SENTENCE_REACH)), WEIGHTS.leadIn);
    // What follows "ATMs (48)" is said of the ATMs, not of the 48.
    const isAside = this.before(found, 1) === "(" && this.after(found, 1) === ")";
    const wordsOf = (span: Span) =>
      keywords(this.slice(isAside ? { ...span, end: found.end } : span));
    weigh(wordsOf(sentence), WEIGHTS.sentence);
    if (!header) weigh(wordsOf({ start, end }), WEIGHTS.beside);
    weigh([...figure.noun, ...keywords(heading)], WEIGHTS.noun);
    const wording = `${heading} ${this.slice(sentence)}`;
    return { figure, sentence, clause, header, wording, weights };
  }

  /** The names of a sheet's rows that a figure goes with: at most one for each column. */
  subjectsOf(statement: Statement, sheet: Sheet): Mention[] {
    const { figure, sentence, header } = statement;
    const own = this.mentions.filter(
      (mention) => mention.sheet === sheet && !overlaps(mention, figure),
    );
    const within = (span?: Span) => (span ? own.filter((mention) => contains(span, mention)) : []);
    const inSentence = [...within(header), ...within(sentence)];
    const opening = this.slice(sentence);
    const carriesOn = inSentence.length === 0 || PRONOUN.test(opening) || NESTED_ITEM.test(opening);
    const inherited = carriesOn ? within(this.#antecedent(sentence)) : [];

    const columns = new Set([...inSentence, ...inherited].map(({ column }) => column));
    return [...columns].flatMap((column) => {
      const of = (all: Mention[]) => all.filter((mention) => mention.column === column);
      return this.#choose(of(inSentence), statement) ?? of(inherited)[0] ?? [];
    });
  }

  #choose(mentions: Mention[], { figure, sentence, clause }: Statement): Mention | undefined {
    if (/\brespectively\b/.test(this.slice(sentence))) {
      const peers = this.#free.filter((other) => contains(sentence, other)).slice(-mentions.length);
      const paired = mentions[peers.findIndex(({ start }) => start === figure.start)];
      if (paired) return paired;
    }
    const before = mentions.filter(({ end }) => end <= figure.start);
    const next = mentions.find(({ start }) => start >= figure.end);
    const gap = next ? this.slice({ start: figure.end, end: next.start }) : "";
    const follows = next && contains(clause, next) ? next : undefined;
    // In "Alfama (12) beats Belém" the 12 is Alfama's.
    const precedes = before.findLast((mention) => contains(clause, mention));
    // "En" is "in" in Spanish and French, but "and" in Dutch.
    if (follows && LEADS_ON.test(gap) && !(precedes && /\ben\b/.test(gap))) return follows;
    return precedes ?? (/\bthan\b/.test(gap) ? undefined : follows) ?? before.at(-1) ?? next;
  }

  /** An item is about the line that it hangs from, and "It has…" about the sentence before. */
  #antecedent(sentence: Span): Span | undefined {
    const { sentences } = this.#layout;
    const opening = ({ start, end }: Span) => this.text.slice(start, Math.min(end, start + 24));
    const indent = (span: Span) => opening(span).search(/\S/);
    const isAbove = ({ end }: Span) => end <= sentence.start;
    if (!ITEM.test(opening(sentence))) {
      return PRONOUN.test(opening(sentence)) ? sentences.findLast(isAbove) : undefined;
    }
    const depth = indent(sentence);
    return sentences.findLast(
      (span) => isAbove(span) && (!ITEM.test(opening(span)) || indent(span) < depth),
    );
  }
}

/** A cell of a table takes its unit and its millions from a heading such as "Area (million km²)". */
function underHeading(figure: Figure, heading: string): Figure {
  if (!heading) return figure;
  const { unit, per, scale } = measureOfName(heading);
  const isMillions = figure.unit?.size === 1 && !unit && COUNTED_IN_MILLIONS.test(heading);
  const factor = isMillions ? 1e6 : figure.isScaled ? 1 : scale;
  return {
    ...figure,
    readings: figure.readings.map(({ value, step }) => ({
      value: value * factor,
      step: step * factor,
    })),
    unit: isMillions ? undefined : (figure.unit ?? unit),
    per: figure.per ?? per,
  };
}
