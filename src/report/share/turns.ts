import { parseCommands } from "../../agent/commands.ts";
import { withoutSecrets } from "../../base/addresses.ts";
import { mapStrings } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { describe } from "../../citations/describe.ts";
import { citedRows, MAX_SHOWN_ROWS, rowsQuery } from "../../citations/rows.ts";
import { openQuery } from "../../citations/run.ts";
import type { CitedTables } from "../../citations/tables.ts";
import { pageRows } from "../../duckdb/paging.ts";
import { storedTable } from "../../duckdb/stored-table.ts";
import type { Answer } from "../../replay/work.ts";
import { isLink } from "../../transcript/commands.ts";
import { outdatedDoubt, outdatedInputs } from "../../transcript/outdated.ts";
import { type Passage, unchecked } from "../../transcript/passages.ts";
import type { CitedRows, Claim } from "../../wire/claims.ts";
import { rowRequestSchema } from "../../wire/rows.ts";
import type { SharedClaim, SharedTurn } from "../../wire/shares.ts";
import type { Value } from "../../wire/values.ts";
import { asTold, WITHHELD_DOUBT } from "./guard.ts";
import type { Sharing } from "./sharing.ts";

const WITHHELD_CONSTANTS =
  "This also uses numbers that the model chose. They are withheld, with the steps that hold them.";
const FIGURES = "the rows behind its figures";

/** The questions and answers, and the rows behind their figures. No step or tool result is in them. */
export async function shareTurns(sharing: Sharing, known: CitedTables) {
  const { work, contents, withheld, guarded, spend } = sharing;
  const outdated = outdatedInputs([...work.values.values()]);
  const figures: CitedRows[] = [];
  /** Figures with the same FROM and WHERE have the same rows. */
  const places = new Map<string, number>();

  async function placeOf(sql: string): Promise<number | undefined> {
    try {
      const key = (await rowsQuery(await openQuery(sql, known), known)) ?? sql;
      if (!places.has(key)) {
        const rows = spend(await citedRows(sql, known), FIGURES);
        places.set(key, figures.push(rows) - 1);
      }
      return places.get(key);
    } catch (error) {
      // Its data has expired, or its query never ran. The figure keeps its verdict.
      if (!(error instanceof Problem) || error.kind === "share_too_large") throw error;
      return undefined;
    }
  }

  async function placeOfRows(value: Value, rowNumbers?: number[]): Promise<number> {
    const { engine, values, signal } = known.job;
    const request = rowRequestSchema.parse({ rowNumbers, limit: MAX_SHOWN_ROWS });
    const page = await pageRows(engine, await storedTable(values, value), request, signal);
    const part = {
      ...page,
      title: asTold(value, guarded).title ?? value.name,
      name: value.name,
      rowNumbers,
    };
    return figures.push(spend({ parts: [part] }, FIGURES)) - 1;
  }

  /** The words that were stored with a figure hold the titles of its tables, and of those behind them. */
  async function describeAgain(sql: string | undefined): Promise<string> {
    try {
      if (sql) return describe(await openQuery(sql, known));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
    return "a result whose steps are withheld";
  }

  async function shareClaim(claim: Claim): Promise<SharedClaim> {
    if (!claim.source) return claim;
    const { sql, name, rows, value, gives, assumptions = [], doubts = [] } = claim.source;
    const tables = contents.reads.get(claim);
    const touches = (names: Set<string>) => tables?.some((it) => names.has(it)) ?? names.size > 0;
    const stale = (tables ?? []).flatMap((table) =>
      work.values.get(table)?.replacedBy ? table : (outdated.get(table) ?? []),
    );
    // A doubt, or a constant that the model chose, may quote a withheld cell.
    const isGuarded = touches(guarded);
    const told = assumptions.filter(({ from }) => !isGuarded || from === "user");
    const caveats = {
      assumptions: told,
      doubts: [
        ...new Set([
          ...doubts.map((doubt) => (isGuarded ? WITHHELD_DOUBT : withoutSecrets(doubt))),
          ...(told.length < assumptions.length ? [WITHHELD_CONSTANTS] : []),
          ...stale.map(outdatedDoubt),
        ]),
      ],
    };
    if (touches(withheld)) {
      const isWrong = claim.reason === "contradicted";
      const source = {
        how: "rows that are withheld",
        gives: isWrong ? "another value" : undefined,
      };
      return { ...claim, withheld: true, source: { ...source, ...caveats } };
    }
    const how = isGuarded ? await describeAgain(sql) : claim.source.how;
    // A mark that was stored before citations has no query, and names its rows by number.
    const stored = !sql && name ? work.values.get(name) : undefined;
    return {
      ...claim,
      figure:
        stored?.table && stored.hash
          ? await placeOfRows(stored, rows)
          : sql && value !== undefined
            ? await placeOf(sql)
            : undefined,
      source: { ...mapStrings({ sql, how, value, gives }, withoutSecrets), ...caveats },
    };
  }

  async function shareTurn({ turn, question, status, passages }: Answer): Promise<SharedTurn> {
    // A command's reply and a tool's question are written by code, which quotes rows freely.
    const mayQuote = ({ claims, isOurs }: Passage) =>
      isOurs || (status === "asked" && claims.length === 0);
    const kept = passages.filter((passage) => withheld.size === 0 || !mayQuote(passage));
    const shared = [];
    for (const { text, claims } of kept.map(withoutSecretsIn)) {
      const marks = [];
      for (const [claim, place] of claims) marks.push({ ...(await shareClaim(claim)), ...place });
      shared.push({ text, claims: marks });
    }
    return {
      number: turn,
      question: withoutSecrets(withheld.size > 0 ? withoutArguments(question) : question),
      status,
      passages: shared,
      abridged: kept.length < passages.length,
      results: contents.results[turn - 1] ?? [],
    };
  }

  const turns = [];
  for (const answer of work.answers) turns.push(await shareTurn(answer));
  return { turns, figures };
}

/** A command is a step that was typed by hand, or by a button. */
export function withoutArguments(question: string): string {
  if (isLink(question)) return "A link";
  return (
    parseCommands(question)
      ?.map(({ name }) => `/${name}`)
      .join(" ") ?? question
  );
}

type Placed = [claim: Claim, place: Pick<Claim, "start" | "end">];

/** Marks move with their text. Those within what changed cannot, and become unchecked. */
function withoutSecretsIn(passage: Passage): { text: string; claims: Placed[] } {
  const [before, text] = [passage.text, withoutSecrets(passage.text)];
  const shortest = Math.min(before.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === text[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const moved = (claims: Claim[], by: number) =>
    claims.map((claim): Placed => [claim, { start: claim.start + by, end: claim.end + by }]);
  const early = passage.claims.filter(({ end }) => end <= head);
  const late = passage.claims.filter(({ start }) => start >= before.length - tail);
  return {
    text,
    claims: [
      ...moved(early, 0),
      ...moved(unchecked(text.slice(head, text.length - tail)), head),
      ...moved(late, text.length - before.length),
    ],
  };
}
