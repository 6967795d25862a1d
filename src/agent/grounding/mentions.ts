import type { Sheet } from "./sheets.ts";
import { contains, isFiller, isYear, type Span, type Token, tokenise } from "./words.ts";

/** A place in the answer that names rows of a table. */
export interface Mention extends Span {
  sheet: Sheet;
  column: string;
  label: string;
  rows: number[];
}

const KIND_OF_PLACE =
  /^(city|county|parish|district|borough|municipality) of | (city|county|parish|district|borough|municipality)$/i;
const LONGEST_LABEL = 120;

/** Where a phrase stands in a text, whatever its case, accents and number. */
export function occurrences(phrase: string, tokens: Token[]): Span[] {
  const words = tokenise(phrase).map(({ word }) => word);
  return tokens.flatMap(({ start, word }, index) => {
    if (
      word !== words[0] ||
      !words.every((other, offset) => tokens[index + offset]?.word === other)
    )
      return [];
    return [{ start, end: tokens[index + words.length - 1]?.end ?? start }];
  });
}

/** "Cook County" may be called "Cook", and "Lisbon, Portugal" "Lisbon". */
export function spellingsOf(label: string): string[] {
  const short = label.split(/, | \(| - | – /)[0] ?? "";
  return [
    ...new Set([label, short, short.replace(KIND_OF_PLACE, ""), label.replace(/^the /i, "")]),
  ];
}

/** Every label of every sheet that the answer uses. "Cafe" inside "Cafe 5" is not one of them. */
export function findMentions(text: string, sheets: Sheet[]): Mention[] {
  const tokens = tokenise(text);
  const vocabulary = new Set(tokens.map(({ word }) => word));
  const found = sheets.flatMap((sheet) =>
    sheet.labelling.flatMap((column) =>
      [...rowsByLabel(sheet, column)].flatMap(([label, rows]) =>
        spellingsOf(label)
          .filter((spelling) => vocabulary.has(tokenise(spelling.slice(0, 40))[0]?.word ?? ""))
          .flatMap((spelling) =>
            occurrences(spelling, tokens)
              .filter((span) => isMeant(spelling, text, span))
              .map((span) => ({
                ...span,
                sheet,
                column,
                label,
                rows,
                isExact: spelling === label,
              })),
          ),
      ),
    ),
  );
  const length = ({ start, end }: Span) => end - start;
  return found.filter((mention) => {
    const rivals = found.filter((other) => contains(other, mention));
    const isExactElsewhere = rivals.some(
      (other) => other.isExact && other.sheet === mention.sheet && other.column === mention.column,
    );
    return (
      rivals.every((other) => length(other) === length(mention)) &&
      (mention.isExact || !isExactElsewhere)
    );
  });
}

function rowsByLabel(sheet: Sheet, column: string): Map<string, number[]> {
  const byLabel = new Map<string, number[]>();
  for (const [number, row] of sheet.rows) {
    const label = String(row[column] ?? "");
    if (!label || label.length > LONGEST_LABEL) continue;
    const rows = byLabel.get(label) ?? [];
    rows.push(number);
    byLabel.set(label, rows);
  }
  return byLabel;
}

/** The state `IN` is not the word "in", and the code `12` is not every 12. */
function isMeant(spelling: string, text: string, { start, end }: Span): boolean {
  if (/^[\d.\s-]+$/.test(spelling)) {
    const isPartOfNumber = /\d[.,]$/.test(text.slice(0, start)) || /^[.,]\d/.test(text.slice(end));
    const isIntroduced = /\b(cell|id|code|zone|tract|district|ward|store|row|no\.?) ?[#*]*$/i.test(
      text.slice(Math.max(0, start - 14), start),
    );
    return !isPartOfNumber && (isIntroduced || isYear(Number(spelling)) || spelling.length > 4);
  }
  const isCommon = tokenise(spelling).every(({ word }) => isFiller(word));
  return isCommon || spelling.length < 3
    ? text.slice(start, end) === spelling && spelling.length > 1
    : true;
}

/** What a large table is searched for: each run of up to five words that starts a name or is one word. */
export function phrasesOf(text: string): string[] {
  const words = [...text.matchAll(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’&_-]*/gu)];
  const phrases = words.flatMap(({ 0: first, index: start }, position) => {
    if (/^\p{Ll}/u.test(first)) return isFiller(first) ? [] : [first, first.replace(/s$/, "")];
    return words
      .slice(position, position + 5)
      .map(({ 0: last, index }) => text.slice(start, index + last.length));
  });
  return [...new Set(phrases)].filter((phrase) => !/[\n|*]|^\d{1,3}$/.test(phrase)).slice(0, 500);
}
