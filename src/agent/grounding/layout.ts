import { overlaps, type Span, spansOf } from "./words.ts";

const ABBREVIATIONS = "St|Ste|Mt|Ft|Ave|Dr|No|vs|ca|approx|sq|Mio|Mrd|Co|Inc";
const SENTENCE_END = new RegExp(
  `(?<!\\b(?:${ABBREVIATIONS}))[.!?]\\*{0,3} {1,4}(?=[\\p{Lu}\\d*"“])|[\\n。]`,
  "gu",
);
const CLAUSE_END =
  /[;,]\s|、|\s(?:and|but|while|whereas|versus|vs\.?|against|then|und|et|y)\s|\s(?=(?:compared|followed|ahead|behind)\b)/g;
const TABLE_RULE = /^\|[ :|-]+$/;
const TABLE_CELL = /(?<=\|)[^|]+/g;

/** How a Markdown text is cut up. */
export interface Layout {
  sentences: Span[];
  clauses: Span[];
  /** The cells of its tables' bodies. */
  cells: (Span & { header: Span })[];
}

/** Nothing is cut inside one of `names`. */
export function layoutOf(text: string, names: Span[]): Layout {
  const isInName = new Uint8Array(text.length);
  for (const { start, end } of names) isInName.fill(1, start, end);
  const breaks = (pattern: RegExp) =>
    spansOf(text, pattern).filter(({ start }) => !isInName[start]);
  const stops = breaks(SENTENCE_END);
  return {
    sentences: between(stops, text.length),
    clauses: between([...stops, ...breaks(CLAUSE_END)], text.length),
    cells: cellsOf(text),
  };
}

export function around<Part extends Span>(parts: Part[], span: Span): Part | undefined {
  return parts.find((part) => overlaps(part, span));
}

function between(breaks: Span[], length: number): Span[] {
  const sorted = breaks.toSorted((a, b) => a.start - b.start);
  return [0, ...sorted.map(({ end }) => end)]
    .map((start, index) => ({ start, end: sorted[index]?.start ?? length }))
    .filter(({ start, end }) => start < end);
}

function cellsOf(text: string): Layout["cells"] {
  const cells: Layout["cells"] = [];
  let headers: Span[] = [];
  let above: Span[] = [];
  for (const { 0: line, index: offset } of text.matchAll(/^.*$/gm)) {
    const row = line.startsWith("|")
      ? spansOf(line, TABLE_CELL).map(({ start, end }) => ({
          start: offset + start,
          end: offset + end,
        }))
      : [];
    if (row.length === 0) headers = [];
    else if (TABLE_RULE.test(line)) headers = above;
    else
      cells.push(
        ...row.flatMap((cell, at) => (headers[at] ? { ...cell, header: headers[at] } : [])),
      );
    above = row;
  }
  return cells;
}
