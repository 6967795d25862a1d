import type { Job } from "../../duckdb/parquet.ts";
import { literal } from "../../duckdb/sql.ts";
import { shareOf } from "../reading/table.ts";
import type { Body } from "../rows/body.ts";
import type { Form } from "./form.ts";
import { FORMS, type FormName, formOf, kindOf, WORD } from "./forms.ts";
import { isMark } from "./marks.ts";
import { columnNames } from "./names.ts";

/** The cells of one column that share a form and a tag. A word is its own tag. */
export interface Tally {
  form: FormName;
  tag: string;
  cells: number;
  example: string;
  hasClock: boolean;
}

/** A column of text, with every one of its cells accounted for. */
export interface Profile {
  name: string;
  /** As the file has it, before it was made unique. */
  heading: string;
  /** SQL for its text. */
  cell: string;
  /** The sample's cells that are not empty. */
  sample: string[];
  /** Empty if the sample already shows it to be text. */
  tallies: Tally[];
  /** What the file itself says that its cells are. */
  declared?: "number" | "string";
  /** A record's own number, which a spreadsheet's is not: that may be a code that lost its zeros. */
  isExact: boolean;
}

/** More different words than this make a column text, whatever else it holds. */
const MAX_WORDS = 100;

/** Has DuckDB sort every cell into its form. A column with neither name nor content is left out. */
export async function profileColumns(body: Body, job: Job, typed: string[]): Promise<Profile[]> {
  const { grid } = body.table;
  const headings = Array.from({ length: grid.width }, (_, at) => body.names[at] ?? "");
  const rows = body.sample;
  const profiles = columnNames(headings, grid.shapes ? ["geometry"] : []).map(
    (name, at): Profile => ({
      name,
      heading: headings[at] ?? "",
      cell: `c${at}`,
      sample: rows.flatMap(({ cells }) => cells[at] || []),
      tallies: [],
      isExact: Boolean(grid.names && grid.numeric?.includes(at)),
      declared: grid.quoted?.includes(at)
        ? "string"
        : grid.numeric?.includes(at)
          ? "number"
          : undefined,
    }),
  );
  const open = profiles.filter(
    ({ name, sample }) => typed.includes(name.toLowerCase()) || !isPlainlyText(sample),
  );
  const byCell = new Map(open.map((profile) => [profile.cell, profile]));
  // Compiling every pattern takes longer than reading a small table.
  const seen = body.isSmall && new Set<string>(open.flatMap(({ sample }) => sample.map(formOf)));
  const forms = Object.entries<Form>(FORMS).filter(([name]) => !seen || seen.has(name));
  for (const { cell, ...tally } of await countForms(body, open, forms, job))
    byCell.get(cell)?.tallies.push(tally);
  return profiles.filter(
    ({ heading, sample, tallies }, at) =>
      at !== grid.unused && (heading || sample.length || tallies.length),
  );
}

function isPlainlyText(sample: string[]): boolean {
  const cells = sample.slice(0, 100).filter((cell) => !isMark(cell));
  return shareOf(cells, (cell) => !kindOf(formOf(cell))) > 0.9;
}

/** SQL that puts one cell for all of a common form, so that few are left to sort. */
function standIn({ cell, sample }: Profile): string {
  const example = sample.at(-1 - (sample.length >> 2)) ?? "";
  // Where cells repeat, sorting each different one is quicker still.
  if (new Set(sample).size < sample.length / 2) return cell;
  const name = formOf(example);
  const form: Form | undefined = name === "word" || name === "other" ? undefined : FORMS[name];
  // A code's pattern also fits whole numbers.
  if (!form || form.tag || name === "code") return cell;
  const tests = (text: string) => [
    `regexp_full_match(${text}, ${literal(form.pattern)})`,
    ...(form.check ? [form.check(text), `contains(${text}, ':') = ${example.includes(":")}`] : []),
  ];
  const isAlike = [...tests(literal(example)), ...tests(cell)].join(" AND ");
  return `if(${isAlike}, ${literal(example)}, ${cell})`;
}

async function countForms(
  { select, isSmall }: Body,
  columns: Profile[],
  forms: [string, Form][],
  { engine, signal }: Job,
): Promise<(Tally & { cell: string })[]> {
  if (columns.length === 0) return [];
  const cells = columns.map(({ cell }) => cell);
  const alike = columns.map(
    (column) => `${isSmall ? column.cell : standIn(column)} AS ${column.cell}`,
  );
  const tests = forms.map(([name, { pattern, check }]) => {
    const form = check ? `if(${check("text")}, '${name}', 'other')` : `'${name}'`;
    return `WHEN regexp_full_match(text, ${literal(pattern)}, 'i') THEN ${form}`;
  });
  const tags = forms.flatMap(([name, { tag }]) =>
    tag ? [`WHEN '${name}' THEN ${tag("text")}`] : [],
  );
  return engine.rows(
    `WITH cells AS (
       SELECT cell, text, count(*) AS times
       FROM (UNPIVOT (SELECT ${alike} FROM (${select})) ON ${cells} INTO NAME cell VALUE text) GROUP BY ALL),
     sorted AS (SELECT *, CASE ${tests.join(" ")}
       WHEN regexp_matches(text, '${WORD}') THEN 'word' ELSE 'other' END AS form FROM cells),
     tallies AS (
       SELECT cell, form, CASE form WHEN 'word' THEN text ${tags.join(" ")} ELSE '' END AS tag,
         sum(times) AS cells, left(min(text), 100) AS example, bool_or(contains(text, ':')) AS "hasClock"
       FROM sorted GROUP BY ALL)
     SELECT * EXCLUDE (place) REPLACE (if(place > ${MAX_WORDS}, 'other', form) AS form)
     FROM (SELECT *, row_number() OVER (PARTITION BY cell, form ORDER BY cells DESC, tag) AS place FROM tallies)
     WHERE place <= ${MAX_WORDS + 1} ORDER BY cell, form, place`,
    { signal },
  );
}

export const cellsIn = (tallies: Tally[]): number =>
  tallies.reduce((sum, { cells }) => sum + cells, 0);

export const ofKind = ({ tallies }: Profile, kind: Form["kind"]): Tally[] =>
  tallies.filter(({ form }) => kindOf(form) === kind);

export const has = ({ tallies }: Profile, ...forms: FormName[]): boolean =>
  tallies.some(({ form }) => forms.includes(form));

/** Up to three different cells of those forms. */
export function examplesOf({ sample, tallies }: Profile, ...forms: FormName[]): string[] {
  const cells = [
    ...sample.slice(0, 100).filter((cell) => forms.includes(formOf(cell))),
    ...tallies.filter(({ form }) => forms.includes(form)).map(({ example }) => example),
  ];
  return [...new Set(cells)].slice(0, 3);
}
