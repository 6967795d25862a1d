import { literal } from "../../duckdb/sql.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted, someRows } from "../reading/table.ts";
import type { Body } from "./body.ts";
import { type Block, labelledSums, sumOf, unlabelledSums } from "./sums.ts";

/** A column as SQL: a number for one of figures, and text for one of labels. */
export interface Term {
  name: string;
  sql: string;
}

/** Only evidence: a row so labelled must still add up, and one that adds up needs no label. */
const WORDS =
  `(sub|sous|grand|sotto)?-?total(s|e|es|i|t|en)?|totaux|totaal|subtotaal|sum|summa|somma|soma|suma
  |(zwischen|gesamt)?summe|gesamt|insgesamt|zusammen|ensemble|overall|all|(state|nation|city|county)wide
  |razem|ogółem|celkem|spolu|összesen|yhteensä|i alt|toplam|ukupno|jumlah|σύνολο|итого|всего|всього|разом
  |المجموع|الإجمالي|कुल`.replace(/\s*\n\s*/g, "");
const LABEL = String.raw`(?i)(^|[^\pL])(${WORDS})($|[^\pL])|[合総小][計数]|[合总小]计|總計|[합총소]계|รวม`;

/** Up to here every row is looked at. Past it, only labelled rows and those at the ends are. */
const MAX_SINGLE_ROWS = 10_000;
const MAX_BLOCKS = 30_000;
const MAX_FIGURES = 8;
const MAX_LABELS = 4;
/** Odds against chance from which a row is asked about, and from which it is set aside. */
const [DOUBTFUL, CONVINCING] = [90, 150];

/** Sets aside the rows that are sums of others, or asks. Gives whether it set any aside. */
export async function findTotals(
  body: Body,
  figures: Term[],
  labels: Term[],
  job: ImportJob,
): Promise<boolean> {
  const { totals: choice } = job.reading;
  if (choice === "keep" || figures.length === 0) return false;
  const { notes, doubts } = body.table;
  const blocks = await blocksOf(
    body,
    figures.slice(0, MAX_FIGURES),
    labels.slice(0, MAX_LABELS),
    job,
  );
  if (blocks.length === MAX_BLOCKS) {
    doubts.push(
      "Many rows are labelled as totals. They were kept, so filter them out before adding up.",
    );
    return false;
  }
  const { labelled, unlabelled, doubtful } = judge(blocks, choice === "drop");

  const sure = body.setAside(labelled, "total");
  if (sure.length) notes.push(`Left out ${listed(sure)} the total of others.`);
  const likely = body.setAside(unlabelled, "total");
  if (likely.length) {
    (choice ? notes : doubts).push(`Left out ${listed(likely)} taken for the total of others.`);
  }
  const open = doubtful.filter(({ number }) => !body.keeps(number));
  if (open.length) ask(body, open, blocks, figures);
  return sure.length + likely.length > 0;
}

function judge(
  blocks: Block[],
  dropsDoubtful: boolean,
): Record<"labelled" | "unlabelled" | "doubtful", Block[]> {
  const named = blocks.filter((block) => block.labelled);
  const plain = blocks.filter((block) => !block.labelled);
  // One of many filling stations called Total will add up by chance.
  const adding = labelledSums(blocks);
  const labelled = adding.length * 2 > named.length ? adding : [];
  const sums = unlabelledSums(named.length > labelled.length + 1 ? blocks : plain);
  const odds = sums?.odds ?? 0;
  const unlabelled = odds >= CONVINCING ? (sums?.totals ?? []) : [];
  const doubtful = odds >= DOUBTFUL && odds < CONVINCING ? (sums?.totals ?? []) : [];

  // A total is larger than its parts' sum when some of those are withheld.
  const gone = new Set([...labelled, ...unlabelled]);
  const parts = plain.filter((block) => !gone.has(block));
  const exceeds = ({ values }: Block) =>
    parts.length > 1 &&
    values.some((value, column) => {
      const sum = sumOf(parts, column);
      return value && sum > 0 && value >= sum * 0.98;
    });
  const left = named.filter((block) => !gone.has(block));
  if (gone.size > left.length) unlabelled.push(...left);
  else if (left.length <= 2) doubtful.push(...left.filter(exceeds));
  return dropsDoubtful
    ? { labelled, unlabelled: [...unlabelled, ...doubtful], doubtful: [] }
    : { labelled, unlabelled, doubtful };
}

const labelOf = ({ labels, number }: Block) => labels.filter(Boolean).join(" ") || `row ${number}`;

/** `row 6 ("Total"), which is`. */
function listed(blocks: Block[]): string {
  const numbers = blocks.map(({ number }) => number).sort((a, b) => a - b);
  const [only] = blocks;
  return only && blocks.length === 1
    ? `row ${only.number}, which is`
    : `${someRows(numbers.length, numbers.slice(0, 5))}, each of which is`;
}

function ask(body: Body, open: Block[], blocks: Block[], figures: Term[]): void {
  const shown = figures.slice(0, 3);
  const sums = (among: Block[]) =>
    shown.map((_, column) => String(Number(sumOf(among, column).toPrecision(12))));
  const rows = open.slice(0, 3).map((block) => `${block.number} (${quoted(labelOf(block))})`);
  body.table.questions.push({
    text:
      open.length === 1
        ? `Is row ${rows} a total of other rows, or data like them?`
        : `Are rows ${rows.join(", ")}${open.length > 3 ? " and others" : ""} totals of other rows, or data like them?`,
    columns: figures.map(({ name }) => name),
    examples: shown.map(({ name }) => `Sum of ${name}`),
    choices: [
      {
        label: "A total: set it aside",
        preview: sums(blocks.filter((block) => !open.includes(block))),
        corrections: { totals: "drop" },
      },
      { label: "Data: keep it", preview: sums(blocks), corrections: { totals: "keep" } },
    ],
  });
}

function blocksOf(
  body: Body,
  figures: Term[],
  labels: Term[],
  { engine, signal }: ImportJob,
): Promise<Block[]> {
  const ends = [body.sample[0]?.number ?? 0, body.sample.at(-1)?.number ?? 0];
  const isLabelled = labels.map(({ sql }) => `regexp_matches(${sql}, ${literal(LABEL)})`);
  const apart = body.last > MAX_SINGLE_ROWS ? `labelled OR row IN (${ends})` : "true";
  const each = (terms: Term[], write: (sql: string, at: number) => string) =>
    terms.map(({ sql }, at) => write(sql, at));
  return engine.rows<Block>(
    `WITH marked AS (
       SELECT ${["row", ...each(figures, (sql, at) => `${sql} AS v${at}`), ...each(labels, (sql, at) => `${sql} AS l${at}`)]},
         coalesce(${["false", ...isLabelled].join(" OR ")}, false) AS labelled, ${apart} AS apart
       FROM (${body.select}))
     SELECT min(row) AS number, count(*) AS rows, bool_or(labelled) AS labelled,
       [${each(figures, (_, at) => `fsum(v${at})`)}] AS "values",
       [${each(labels, (_, at) => `left(any_value(l${at}) FILTER (apart), 200)`)}]::VARCHAR[] AS labels
     FROM (SELECT *, sum(apart::INT) OVER (ROWS UNBOUNDED PRECEDING) AS run FROM marked)
     GROUP BY run, apart ORDER BY number LIMIT ${MAX_BLOCKS}`,
    { signal },
  );
}
