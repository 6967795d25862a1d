import type { Claim } from "../../wire/grounding.ts";
import type { Evidence } from "./evidence.ts";
import { occurrences } from "./mentions.ts";
import type { Prose } from "./prose.ts";
import { contains, isFiller, keywords, overlaps, type Span, tokenise } from "./words.ts";

const WORD = "[\\p{Lu}][\\p{L}\\p{M}\\p{N}'’&+-]*";
const NAME = `(?:(?:St|Mt)\\. )?${WORD}(?: (?:(?:of|the|de|da|do|dos|das|del|la|le|du|van|von|on|&) )*${WORD})*(?: \\d{1,3}(?=[,*] | and | \\())?`;
const MARK = '[*_"“”]*';
const ASIDE = `${MARK}(?: \\([^)]*\\)| (?:at|with) [^,.;]*?(?=,| and ))?`;

/** The places where an answer puts forward a name as something that it found. */
const PRESENTED = [
  // An item of a list, or the first text in a row of a table.
  `^\\s*(?:[-*+]|\\d+[.)])\\s+${MARK}(?<names>${NAME})(?=${MARK}\\s*(?:$|[(:,–—]|- |\\d))`,
  `^\\|(?:\\s*\\d+\\s*\\|)?\\s*${MARK}(?<names>${NAME})(?=${MARK}[\\s\\d]*\\|.*\\d.*$(?!\\n\\|[ :|-]+$))`,
  // "The nearest is A", "they include A, B and C".
  `(?:\\w{3,}est(?: \\w+){0,3}? (?:is|are|being)|includ(?:es?|ing)|such as|followed by|led by|(?:They|These) are|then):? (?:the )?${MARK}(?<names>${NAME}(?:${ASIDE}(?:,| and|, and) ${MARK}${NAME})*)`,
  // "A has 12", "A (40 m)".
  `(?<names>${NAME})(?=${MARK}(?: \\(\\**\\d| (?:has|had|leads|is|are|comes|ranks|follows|with|at)\\b[^.,;]{0,24}\\d))`,
].map((source) => new RegExp(source, "dgmu"));

/** Capitalised for standing first, or as headings. */
const ORDINARY = new Set(
  keywords(`total source note category categories radius data release method count result results area filter
    rule distance name date year average median range coverage resolution denominator caveat summary here
    nearest closest next other another one none rest overall before after why how yes closed chain brand
    duplicate matched unmatched confidence map table chart layer legend breaks class high low medium`),
);

/** Claims for the names that are presented as results. One that no result or question has is unsupported. */
export function traceNames(prose: Prose, evidence: Evidence): Claim[] {
  const known = tokenise(
    [
      ...evidence.questions,
      ...evidence.calls.map(({ said }) => said),
      ...evidence.values.flatMap(({ title, table }) => [
        title,
        ...(table?.columns.map(({ name }) => name) ?? []),
      ]),
    ].join("\n"),
  );
  const claims: Claim[] = [];
  for (const span of presentedNames(prose.text)) {
    if (claims.some((claim) => overlaps(claim, span))) continue;
    const text = prose.slice(span);
    const isLookedUp = ({ sheet, column }: Prose["mentions"][number]) =>
      !sheet.isInvented && !sheet.writtenColumns.has(column.toLowerCase());
    const mentions = prose.mentions.filter(
      (mention) => overlaps(mention, span) && isLookedUp(mention),
    );
    const whole = mentions.find((mention) => contains(mention, span));
    if (whole) {
      const { sheet, rows, column, start, end } = whole;
      const source = {
        name: sheet.value.name,
        rows,
        column,
        how: `${column} in ${sheet.value.name}`,
      };
      claims.push({ text: prose.slice(whole), start, end, status: "supported", source });
    } else if (
      !isAccountedFor(text, span, mentions, prose) &&
      occurrences(text.replace(/^The /, ""), known).length === 0
    ) {
      claims.push({ ...span, text, status: "unsupported", source: null });
    }
  }
  return claims;
}

function presentedNames(text: string): Span[] {
  const plain = text.replace(/```[\s\S]*?```/g, (code) => " ".repeat(code.length));
  return PRESENTED.flatMap((pattern) => [...plain.matchAll(pattern)])
    .flatMap(({ groups, indices }) => {
      const [offset = 0] = indices?.groups?.names ?? [];
      const listed = (groups?.names ?? "").replace(/\([^)]*\)/g, (aside) =>
        " ".repeat(aside.length),
      );
      return [...listed.matchAll(new RegExp(NAME, "gu"))].map(({ 0: name, index }) => ({
        start: offset + index,
        end: offset + index + name.length,
      }));
    })
    .sort((a, b) => a.start - b.start);
}

/** Whether each of its words is ordinary or a label's, or the whole is a label shortened. */
function isAccountedFor(text: string, span: Span, mentions: Span[], prose: Prose): boolean {
  const tokens = tokenise(text);
  const isPlain = ({ word, start }: (typeof tokens)[number]) =>
    isFiller(word) ||
    keywords(word).every((keyword) => ORDINARY.has(keyword)) ||
    /^(county|parish|district|city|two|three|four|five|six|seven|eight|nine|ten)$/.test(word) ||
    mentions.some(
      (mention) =>
        mention.start <= span.start + start &&
        span.start + start < mention.end &&
        mention.end - mention.start > text.length / 2,
    );
  // A lone word that the answer also writes in lower case is no name.
  if (tokens.every(isPlain) || (tokens.length === 1 && prose.text.includes(text.toLowerCase())))
    return true;
  return prose.sheets.some(
    ({ rows, labelling, isInvented }) =>
      !isInvented &&
      [...rows.values()].some((row) =>
        labelling.some((column) => String(row[column]).includes(text.replace(/^The /, ""))),
      ),
  );
}
