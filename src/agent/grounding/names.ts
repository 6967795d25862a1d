import type { Claim } from "../../wire/claims.ts";
import type { Evidence } from "./evidence.ts";
import { CODE_BLOCK } from "./figures.ts";
import type { Mention } from "./mentions.ts";
import type { Prose } from "./prose.ts";
import {
  contains,
  isFiller,
  keywords,
  overlaps,
  type Span,
  spansOf,
  type Token,
  tokenise,
  WordIndex,
} from "./words.ts";

// Every repetition here is bounded, so no text makes these patterns slow.
const WORD = "(?<![\\p{L}\\p{N}'’&+-])\\p{Lu}[\\p{L}\\p{M}\\p{N}'’&+-]{0,40}(?![\\p{L}\\p{N}])";
const PARTICLE = "(?:of|the|de|da|do|dos|das|del|la|le|du|van|von|on|&)";
const NAME = `(?:(?:St|Mt)\\. )?${WORD}(?: (?:${PARTICLE} ){0,2}${WORD}){0,7}(?: \\d{1,3}(?=[,*] | and | \\())?`;
const NAMES = new RegExp(NAME, "gu");
const MARK = '[*_"“”]{0,3}';
const BRACKETED = "\\([^)\\n]{0,80}\\)";
const ASIDE = `${MARK}(?: ${BRACKETED}| (?:at|with) [^,.;\\n]{0,40}?(?=,| and ))?`;
const INTRODUCES =
  "(?:\\Best(?: \\w{1,20}){0,3}? (?:is|are|being)|includ(?:es?|ing)|such as|followed by|led by|(?:They|These) are|then)";
const VERB = "(?:has|had|leads|is|are|comes|ranks|follows|with|at)";

/** The places where an answer puts forward a name as something that it found. */
const PRESENTED = Object.values({
  listItem: `^ {0,12}(?:[-*+]|\\d{1,3}[.)]) {1,4}${MARK}(?<names>${NAME})(?=${MARK} {0,4}(?:$|[(:,–—]|- |\\d))`,
  tableRow: `^\\|(?: {0,8}\\d{1,4} {0,8}\\|)? {0,8}${MARK}(?<names>${NAME})(?=${MARK}[ \\d]{0,60}\\|[^\\d\\n]*\\d.*$(?!\\n\\|[ :|-]+$))`,
  // "- M5.7 – A".
  afterDash: `^[-*+] \\S{0,8}\\d${MARK} [–—-] ${MARK}(?<names>${NAME})`,
  // "The nearest is A", "they include A, B and C".
  introduced: `${INTRODUCES}:? (?:the )?${MARK}(?<names>${NAME}(?:${ASIDE}(?:,| and|, and) ${MARK}${NAME}){0,10})`,
  // "A has 12", "A (40 m)".
  withFigure: `(?<names>${NAME})(?=${MARK}(?: \\(\\*{0,2}\\d| ${VERB}\\b[^.,;]{0,24}\\d))`,
  // "847 in A, …".
  afterFigure: `\\d${MARK} in ${MARK}(?<names>${NAME})`,
}).map((source) => new RegExp(source, "dgmu"));

const MAX_NAMES = 600;
const INITIALS = /^\p{Lu}{1,3}$/u;
const NOT_A_NAME =
  /^(county|parish|district|city|two|three|four|five|six|seven|eight|nine|ten|de|het|le|la|l|el|der|die|das)$/;

/** Capitalised for standing first, or as headings. */
const ORDINARY = new Set(
  keywords(`total source note category categories radius data release method count result results area filter
    rule distance name date year average median range coverage resolution denominator caveat summary here
    nearest closest next other another one none rest overall before after why how yes closed chain brand
    duplicate matched unmatched confidence map table chart layer legend breaks class high low medium
    totaal totale gesamt unknown unspecified january february march april may june july august september october november december`),
);

/**
 * For each name that is presented as a result, its claim if it makes one.
 * A name that no result or question has is unsupported.
 */
export function* traceNames(prose: Prose, evidence: Evidence): Generator<Claim | undefined> {
  let known: ((name: string) => boolean) | undefined;
  for (const span of presentedNames(prose.text).slice(0, MAX_NAMES)) {
    const text = prose.slice(span);
    const mentions = prose.mentions.filter(
      (mention) => overlaps(mention, span) && isLookedUp(mention),
    );
    const whole = mentions.find((mention) => contains(mention, span));
    if (whole) {
      const { sheet, rows, column, start, end } = whole;
      const { name } = sheet.value;
      const source = { name, rows, column, how: `${column} in ${name}` };
      yield { text: prose.slice(whole), start, end, status: "supported", source };
    } else if (isOrdinary(span, mentions, prose)) {
      yield undefined;
    } else {
      known ??= knownNames(prose, evidence);
      const isKnown = known(text.replace(/^The /, ""));
      yield isKnown ? undefined : { ...span, text, status: "unsupported", source: null };
    }
  }
}

function isLookedUp({ sheet, column }: Pick<Mention, "sheet" | "column">): boolean {
  return !sheet.isInvented && !sheet.writtenColumns.has(column.toLowerCase());
}

function presentedNames(text: string): Span[] {
  const blank = (part: string) => " ".repeat(part.length);
  const plain = text.replace(CODE_BLOCK, blank);
  return PRESENTED.flatMap((pattern) => [...plain.matchAll(pattern)])
    .flatMap(({ groups, indices }) => {
      const [offset = 0] = indices?.groups?.names ?? [];
      const listed = (groups?.names ?? "").replace(new RegExp(BRACKETED, "g"), blank);
      return spansOf(listed, NAMES).map(({ start, end }) => ({
        start: offset + start,
        end: offset + end,
      }));
    })
    .sort((a, b) => a.start - b.start);
}

/** Whether each of its words is an everyday one, or part of a label that makes up most of it. */
function isOrdinary(span: Span, mentions: Span[], prose: Prose): boolean {
  const text = prose.slice(span);
  const tokens = tokenise(text);
  const labels = mentions.filter(({ start, end }) => end - start > text.length / 2);
  const isPlain = ({ word, start, end }: Token) =>
    isFiller(word) ||
    NOT_A_NAME.test(word) ||
    (labels.length > 0 && INITIALS.test(text.slice(start, end))) ||
    keywords(word).every((keyword) => ORDINARY.has(keyword)) ||
    labels.some((label) => overlaps(label, { start: span.start + start, end: span.start + end }));
  // A lone word that the answer also writes in lower case is no name.
  return tokens.every(isPlain) || (tokens.length === 1 && prose.text.includes(text.toLowerCase()));
}

/** Tells whether a name is in a question or in what a tool said, or is part of a label. */
function knownNames(
  { sheets }: Prose,
  { questions, calls, values }: Evidence,
): (name: string) => boolean {
  const titles = values.flatMap(({ title, table }) => [
    title,
    ...(table?.columns.map(({ name }) => name) ?? []),
  ]);
  const said = new WordIndex(
    [...questions, ...calls.map((call) => call.said), ...titles].join("\n"),
  );
  const labels = sheets
    .flatMap((sheet) =>
      sheet.labelling
        .filter((column) => isLookedUp({ sheet, column }))
        .flatMap((column) => [...sheet.rows.values()].map((row) => row[column])),
    )
    .join("\n");
  return (name) => labels.includes(name) || said.find(name).length > 0;
}
