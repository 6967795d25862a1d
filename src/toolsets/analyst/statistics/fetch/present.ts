import { Problem } from "../../../../base/problem.ts";
import { count, cut } from "../../../../base/text.ts";
import { selectToParquet } from "../../../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../../../duckdb/sql.ts";
import type { Figures, Level } from "../../../../sources/statistics/publisher.ts";
import { Draft } from "../../../../state/drafts.ts";
import type { ToolContext, ToolOutput } from "../../../../tools/tool.ts";
import type { Measure } from "../../../../wire/values.ts";
import { coloured } from "../../ground/coloured.ts";
import { accountFor, doubtsOf, yearsOf } from "./account.ts";
import { marginOf, type Named, nameColumns, selectLayer } from "./layer.ts";

const PLURALS: Record<Level, string> = {
  country: "countries",
  state: "states",
  county: "counties",
  tract: "tracts",
  block_group: "block groups",
  place: "places",
  zcta: "ZIP code areas",
  nuts1: "NUTS 1 regions",
  nuts2: "NUTS 2 regions",
  nuts3: "NUTS 3 regions",
};

/** Makes a layer of the figures, coloured by the first, and records their sources and doubts. */
export async function present(
  figures: Figures,
  level: Level,
  area: string | undefined,
  context: ToolContext,
): Promise<ToolOutput> {
  const { outlines, parts } = figures;
  if (area && !outlines)
    throw new Problem("unreachable", figures.doubts.join(" "), { status: 502 });
  const named = nameColumns(figures);
  const whole = await selectToParquet(selectLayer(figures, named, area), context);
  const account = await accountFor(whole, figures, { named, isCut: Boolean(area) }, context);
  if (account.rows === 0) {
    throw new Problem("no_figures", `There are no figures for ${PLURALS[level]} there.`, {
      fixHint: "Not every indicator is published at every level.",
    });
  }
  const unflagged = named.filter((_, at) => !account.tallies[at]?.flagged);
  const dropped = unflagged.map(({ column }) => identifier(`${column}_flag`));
  const file = dropped.length
    ? await selectToParquet(`SELECT * EXCLUDE (${dropped}) FROM ${readParquet(whole)}`, context)
    : whole;

  const hasMargins = parts.includes("moe");
  const measures = named.flatMap((each): [string, Measure][] => [
    [each.column, each.measure],
    ...(hasMargins ? [[marginOf(each), "margin"] as [string, Measure]] : []),
  ]);
  if (outlines) context.credit(outlines.source);
  context.credit({ ...figures.source, measures: Object.fromEntries(measures) });
  for (const doubt of [...figures.doubts, ...doubtsOf(account, named)]) context.doubt(doubt);

  const [first] = named as [Named];
  const period = figures.period ?? yearsOf(account.tallies);
  const notes = named.map(
    ({ column, code, alias, label }) => `${column}${alias ? ` (${code})` : ""} is “${label}”.`,
  );
  const others = named.length > 1 ? ` and ${named.length - 1} more` : "";
  return {
    message: [
      `${figures.source.name}, ${period}: ${count(account.rows, level.replace("_", " "), PLURALS[level])}.`,
      hasMargins && "Each _moe is a 90% margin of error.",
      ...notes,
    ]
      .filter(Boolean)
      .join(" "),
    statistics: Draft.parquet(file, {
      title: `${cut(first.label, 56)}${others}, ${period}`,
      notes,
      style: outlines && (await coloured(file, { color_by: first.column }, context)),
    }),
  };
}
