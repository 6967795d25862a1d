import type { Figure } from "./figures.ts";
import { findMentions, type Mention } from "./mentions.ts";
import type { Sheet } from "./sheets.ts";
import { measureOfName } from "./units.ts";
import { contains, keywords, overlaps, type Span, spansOf } from "./words.ts";

/** A figure in its sentence. */
export interface Statement {
  /** With the unit of its table column, if only the header gives it. */
  figure: Figure;
  sentence: Span;
  clause: Span;
  /** The sentence, and the header of the figure's column if it is in a table. */
  wording: string;
  /** What is said of the figure, by how close: its noun or header weighs most. */
  weights: Map<string, number>;
}

const SENTENCE_END =
  /(?<!\b(?:St|Ste|Mt|Ft|Ave|Dr|No|vs|ca|approx|sq|Mio|Mrd|Co|Inc))[.!?]\**\s+(?=[\p{Lu}\d*"“])|\n/gu;
const CLAUSE_END =
  /[;,]\s|\s(?:and|but|while|whereas|versus|vs\.?|against|then|und|et|y)\s|\s(?=(?:compared|followed|ahead|behind)\b)/g;

/** An answer's sentences and clauses, and which rows each figure in it is about. */
export class Prose {
  readonly text: string;
  readonly figures: Figure[];
  readonly sheets: Sheet[];
  readonly mentions: Mention[];
  readonly #sentences: Span[];
  readonly #clauses: Span[];

  constructor(text: string, figures: Figure[], sheets: Sheet[]) {
    const mentions = findMentions(text, sheets);
    this.sheets = sheets;
    this.text = text;
    this.figures = figures;
    this.mentions = mentions;
    const breaks = (pattern: RegExp) =>
      spansOf(text, pattern).filter((span) => !mentions.some((name) => overlaps(name, span)));
    this.#sentences = between(breaks(SENTENCE_END), text.length);
    this.#clauses = between([...breaks(SENTENCE_END), ...breaks(CLAUSE_END)], text.length);
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  statementOf(found: Figure): Statement {
    const around = (spans: Span[]) => spans.find((span) => overlaps(span, found)) ?? found;
    const [sentence, clause] = [around(this.#sentences), around(this.#clauses)];
    const header = this.headerOf(found);
    const { unit, per } = measureOfName(header);
    const figure = { ...found, unit: found.unit ?? unit, per: found.per ?? per };

    const inClause = this.figures.filter(
      (other) => contains(clause, other) && !this.#isLabel(other),
    );
    const from = inClause.findLast((other) => other.end <= found.start)?.end ?? clause.start;
    const to = inClause.find((other) => other.start >= found.end)?.start ?? clause.end;
    const weights = new Map<string, number>();
    const weigh = (words: string[], weight: number) => {
      for (const word of words) weights.set(word, weight);
    };
    weigh(keywords(this.#leadIn(sentence)), 0.25);
    weigh(keywords(this.slice(sentence)), 0.5);
    if (!header) weigh(keywords(this.slice({ start: from, end: to })), 1);
    weigh([...figure.noun, ...keywords(header)], 2);
    return { figure, sentence, clause, wording: `${header} ${this.slice(sentence)}`, weights };
  }

  /**
   * The names of a sheet's rows that a figure goes with: at most one for each column.
   * `isClose` is false when they come from another clause, as in "Alfama leads, out of 57 in all".
   */
  subjectsOf(
    { figure, sentence, clause }: Statement,
    sheet: Sheet,
  ): { mentions: Mention[]; isClose: boolean } {
    const own = this.mentions.filter(
      (mention) => mention.sheet === sheet && !overlaps(mention, figure),
    );
    const header = this.#headerSpan(figure);
    const inSentence = own.filter(
      (mention) => contains(sentence, mention) || (header && contains(header, mention)),
    );
    const earlier = this.#sentences.findLast(({ end }) => end <= sentence.start);
    const carriesOn =
      /^\W*(it|its|that|this|they|their)\b|^\s+[-*]/i.test(this.slice(sentence)) ||
      inSentence.length === 0;
    const inherited =
      carriesOn && earlier
        ? own.filter((mention) => contains(this.#antecedent(sentence, earlier), mention))
        : [];

    const mentions = [
      ...new Set([...inSentence, ...inherited].map(({ column }) => column)),
    ].flatMap((column) => {
      const of = (all: Mention[]) => all.filter((mention) => mention.column === column);
      return this.#choose(of(inSentence), { figure, sentence, clause }) ?? of(inherited)[0] ?? [];
    });
    return { mentions, isClose: mentions.some((mention) => contains(clause, mention)) };
  }

  /** The text of the header over a cell of a Markdown table. */
  headerOf(span: Span): string {
    const header = this.#headerSpan(span);
    return header ? this.slice(header).trim() : "";
  }

  #choose(
    mentions: Mention[],
    { figure, sentence, clause }: Pick<Statement, "figure" | "sentence" | "clause">,
  ): Mention | undefined {
    if (/\brespectively\b/.test(this.slice(sentence))) {
      const peers = this.figures
        .filter((other) => contains(sentence, other) && !this.#isLabel(other))
        .slice(-mentions.length);
      const paired = mentions[peers.findIndex(({ start }) => start === figure.start)];
      if (paired) return paired;
    }
    const before = mentions.filter(({ end }) => end <= figure.start);
    const [next] = mentions.filter(({ start }) => start >= figure.end);
    const gap = next ? this.slice({ start: figure.end, end: next.start }) : "";
    // "6 cafes", "12 shops in Alfama"; but in "Alfama (12) beats Belém" the 12 is Alfama's.
    const leadsOn =
      next &&
      contains(clause, next) &&
      /^[\s*]*(\(|(are|is) )?$|^[^\d)]*\b(in|for|at|en|à)\s(the )?\**$/.test(gap);
    if (leadsOn) return next;
    return (
      before.findLast((mention) => contains(clause, mention)) ??
      (next && contains(clause, next) && !/\bthan\b/.test(gap) ? next : undefined) ??
      before.at(-1) ??
      next
    );
  }

  /** A nested item is about the line that it hangs from; any other sentence about the one before. */
  #antecedent(sentence: Span, earlier: Span): Span {
    const isItem = (span: Span) => /^\s*([-*+]\s|\d+[.)]|\|)/.test(this.slice(span));
    const indent = (span: Span) => /^\s*/.exec(this.slice(span))?.[0].length ?? 0;
    if (!isItem(sentence))
      return /^\W*(it|its|that|this|they|their)\b/i.test(this.slice(sentence))
        ? earlier
        : { start: 0, end: 0 };
    const above = this.#sentences.filter(
      (span) => span.end <= sentence.start && this.slice(span).trim(),
    );
    return above.findLast((span) => !isItem(span) || indent(span) < indent(sentence)) ?? earlier;
  }

  /** For an item of a list or a row of a table, the sentence that introduces it. */
  #leadIn(sentence: Span): string {
    return this.slice(
      this.#antecedent(
        sentence,
        this.#sentences.findLast(({ end }) => end <= sentence.start) ?? sentence,
      ),
    );
  }

  #headerSpan({ start }: Span): Span | undefined {
    const lineStart = this.text.lastIndexOf("\n", start - 1) + 1;
    const table = /(?:^|\n)(\|.*\n)\|[ :|-]+\n(?:\|.*\n)*$/.exec(
      this.text.slice(Math.max(0, lineStart - 8000), lineStart),
    );
    if (!table?.[1] || this.text[lineStart] !== "|") return undefined;
    const position = this.text.slice(lineStart, start).split("|").length - 2;
    const offset = lineStart - table[0].replace(/^\n/, "").length;
    const cell = spansOf(table[1], /(?<=\|)[^|\n]*(?=\|)/g)[position];
    return cell && { start: offset + cell.start, end: offset + cell.end };
  }

  #isLabel(figure: Figure): boolean {
    return this.mentions.some((mention) => overlaps(mention, figure));
  }
}

function between(breaks: Span[], length: number): Span[] {
  const sorted = breaks.toSorted((a, b) => a.start - b.start);
  return [0, ...sorted.map(({ end }) => end)].map((start, index) => ({
    start,
    end: sorted[index]?.start ?? length,
  }));
}
