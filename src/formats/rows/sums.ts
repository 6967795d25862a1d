import { shareOf } from "../reading/table.ts";

/** One row, or in a long table a run of ordinary rows, added up. */
export interface Block {
  number: number;
  rows: number;
  /** By column of figures. */
  values: (number | null)[];
  /** By column of text. */
  labels: (string | null)[];
  /** One of its labels has a word such as "total". */
  labelled: boolean;
}

/** Rows that add up to others, with the odds against that being chance. */
export interface Sums {
  totals: Block[];
  odds: number;
}

interface Group {
  total: Block;
  members: Block[];
}

/** How many groups up or down a subtotal is looked for. */
const MAX_SPAN = 60;
const MAX_COLUMNS_TRIED = 3;

export const sumOf = (blocks: Block[], column: number): number =>
  blocks.reduce((sum, { values }) => sum + (values[column] ?? 0), 0);

const same = (a: number, b: number) => Math.abs(a - b) <= Math.abs(a) * 1e-9;
const rowsIn = (blocks: Block[]) => blocks.reduce((sum, { rows }) => sum + rows, 0);

/** Each figure that goes into a total may have been rounded by half of the last digit shown. */
function addsUp(total: number | null | undefined, sum: number, rows: number): boolean {
  if (!total) return false;
  const step = 10 ** -(String(total).split(".")[1]?.length ?? 0);
  return (
    Math.abs(total - sum) <= Math.min((step * rows) / 2, Math.abs(total) * 0.005) ||
    same(total, sum)
  );
}

/** The labelled rows that are the sum of the rows above or below them, up to another such row. */
export function labelledSums(blocks: Block[]): Block[] {
  const labelled = blocks.filter((block) => block.labelled);
  const plain = blocks.filter((block) => !block.labelled);
  const columns = (blocks[0]?.values ?? []).map((_, column) => column);
  const sums = (members: Block[]) => ({
    rows: rowsIn(members),
    values: columns.map((column) => sumOf(members, column)),
  });
  const matches = (total: (number | null)[], { rows, values }: ReturnType<typeof sums>) =>
    values.some((sum, column) => addsUp(total[column], sum, rows));
  const whole = sums(plain);
  // Sorted by kind, all the totals stand together.
  if (labelled.length > 1 && matches(sums(labelled).values, whole)) return labelled;

  const runs: Block[][] = [[]];
  for (const block of blocks) {
    if (block.labelled) runs.push([]);
    else runs.at(-1)?.push(block);
  }
  const between = runs.map(sums);
  const reaches = ({ values }: Block, nearestFirst: typeof between, least: number) => {
    const reached = sums([]);
    return nearestFirst.some((run) => {
      reached.rows += run.rows;
      reached.values = reached.values.map((sum, column) => sum + (run.values[column] ?? 0));
      return reached.rows >= least && matches(values, reached);
    });
  };
  const sumsOf = (least: number) =>
    labelled.filter(
      (block, index) =>
        matches(block.values, whole) ||
        reaches(block, between.slice(Math.max(0, index - MAX_SPAN), index + 1).reverse(), least) ||
        reaches(block, between.slice(index + 1, index + MAX_SPAN), least),
    );
  // Being equal to one neighbour counts only where other rows show that the table has subtotals.
  return sumsOf(2).length ? sumsOf(1) : [];
}

/** The likeliest way in which some rows are the sums of all the others, whatever they are called. */
export function unlabelledSums(blocks: Block[]): Sums | undefined {
  const [first] = blocks;
  if (!first || blocks.length < 3) return undefined;
  const columns = first.values.slice(0, MAX_COLUMNS_TRIED).map((_, column) => column);
  const layouts = [blocks, blocks.toReversed()].flatMap((order): (Group[] | undefined)[] => {
    const [end = first, ...others] = order;
    return [
      [{ total: end, members: others }],
      ...columns.map((column) => runsOf(order, column)),
      // The grand total at one end, and a subtotal before or after each run.
      ...columns.flatMap((column) =>
        [others, others.toReversed()].map((rest) => {
          const runs = runsOf(rest, column);
          return runs && [...runs, { total: end, members: runs.map(({ total }) => total) }];
        }),
      ),
    ];
  });
  for (const label of first.labels.keys())
    layouts.push(...columns.map((column) => groupsOf(blocks, label, column)));
  const [best] = layouts
    .flatMap((groups) =>
      groups ? [{ totals: groups.map(({ total }) => total), odds: oddsOf(groups) }] : [],
    )
    .sort((a, b) => b.odds - a.odds || b.totals.length - a.totals.length);
  return best?.odds ? best : undefined;
}

/** The whole table as runs that each start with their sum, if it can be read so. */
function runsOf(blocks: Block[], column: number): Group[] | undefined {
  const groups: Group[] = [];
  let left = 0;
  for (const block of blocks) {
    const value = block.values[column] ?? 0;
    const open = groups.at(-1);
    const slack = Math.abs(open?.total.values[column] ?? 0) * 1e-9;
    if (open && (left > slack || value === 0)) {
      open.members.push(block);
      left -= value;
      if (left < -slack) return undefined;
    } else {
      groups.push({ total: block, members: [] });
      left = value;
    }
  }
  return groups.length > 1 ? groups : undefined;
}

/** The rows that share a label, if nearly every such group has one that is half of its sum. */
function groupsOf(blocks: Block[], label: number, column: number): Group[] | undefined {
  const byLabel = new Map<string | null | undefined, Block[]>();
  for (const block of blocks) {
    const key = block.labels[label];
    (byLabel.get(key) ?? byLabel.set(key, []).get(key))?.push(block);
  }
  const shared = [...byLabel.values()].filter((group) => group.length > 1);
  const groups = shared.flatMap((group) => {
    const half = sumOf(group, column) / 2;
    const total = group.find(({ values }) => half && same(half, values[column] ?? 0));
    return total ? [{ total, members: group.filter((block) => block !== total) }] : [];
  });
  return groups.length > 1 && groups.length >= shared.length * 0.9 ? groups : undefined;
}

/** 0 unless every group adds up. A group of one is no evidence, and most must be larger. */
function oddsOf(groups: Group[]): number {
  const each = groups.map(oddsOfGroup);
  if (each.includes(0) || shareOf(groups, ({ members }) => rowsIn(members) > 1) < 0.6) return 0;
  return each.reduce((product, odds) => product * Math.max(odds, 1), 1);
}

/** 30 = 10 + 20 happens all the time. 1,357 = 402 + 618 + 337, in two columns, does not. */
function oddsOfGroup({ total, members }: Group): number {
  let odds = 1;
  let parts = 0;
  for (const [column, value] of total.values.entries()) {
    if (!value || total.rows > 1) continue;
    if (!same(value, sumOf(members, column))) {
      odds /= 10;
      continue;
    }
    const adding = members.filter(({ values }) => values[column]);
    parts = Math.max(parts, rowsIn(adding));
    // Among shares of a whole, one of a half is the sum of the rest.
    if (rowsIn(adding) < 2 || value === 50 || value === 0.5) continue;
    const scaled = adding.map(({ values }) => Math.round(Math.abs(values[column] ?? 0) * 1000));
    odds *= (Math.abs(value) * 1000) / (scaled.reduce(commonFactor) || 1);
  }
  if (parts === 0) return 0;
  return odds * (parts > 2 ? 16 : 0.3) * (standsOut({ total, members }) ? 20 : 1);
}

function commonFactor(a: number, b: number): number {
  return b ? commonFactor(b, a % b) : a;
}

/** Its label is empty, or lacks a word that all of the others' have, such as "County". */
function standsOut({ total, members }: Group): boolean {
  const wordsOf = (label: string | null | undefined) =>
    label?.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  const rows = members.filter((member) => member.rows === 1);
  return (
    rows.length > 1 &&
    total.labels.some((label, at) => {
      if (!label) return rows.every(({ labels }) => labels[at]);
      const own: string[] = wordsOf(label);
      return wordsOf(rows[0]?.labels[at]).some(
        (word) =>
          !own.includes(word) &&
          rows.every(({ labels }) => labels[at]?.toLowerCase().includes(word)),
      );
    })
  );
}
