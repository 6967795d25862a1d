import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import { pointAt } from "../../../geometry/shapes.ts";
import { wkb } from "../../../geometry/wkb.ts";
import { countryCode } from "../../../sources/gazetteer/countries.ts";
import { splitName } from "../../../sources/gazetteer/lookup.ts";
import { addressOf, QUALITIES } from "../../../sources/geocoder/grade.ts";
import { type Located, locateAddresses } from "../../../sources/geocoder/index.ts";
import { parseAddress } from "../../../sources/geocoder/street-address.ts";
import { locateTowns } from "../../../sources/geocoder/towns.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import type { Value } from "../../../wire/values.ts";
import { type Addition, withShapes } from "./with-shapes.ts";

const MAX_ROWS = 10_000;

const MEANINGS = {
  exact: "number and street found",
  close: "found, but the spelling, town or postcode differs",
  street: "the street only",
  town: "the centre of the town",
  ambiguous: "several candidates, so not placed",
  none: "not found, so not placed",
};

export function geocodeTable(services: ToolServices): Tool {
  return defineTool({
    name: "geocode_table",
    title: "Locate the rows",
    method: "Located the rows of {table}",
    readsOverture: () => true,
    description:
      "Locates a table's street addresses or town names. Every row is kept, with a match_quality of exact, close, street, town, ambiguous or none.",
    input: z.object({
      table: handle(["table", "layer"], "Handle of the table"),
      columns: z
        .array(z.string())
        .min(1)
        .describe(
          'The address or town column, or its parts in order: ["street", "city", "state", "zip"]',
        ),
      near: z
        .string()
        .max(300)
        .optional()
        .describe("The town, region or country, if the rows do not say"),
    }),
    stores: { located: "layer" },
    view: "map",
    offered: "with_files",
    openWorld: true,
    timeoutSeconds: 900,
    async run({ table, columns, near }, context) {
      const { engine, signal, progress } = context;
      if ((table.table?.rows ?? 0) > MAX_ROWS)
        throw new Problem(
          "too_large",
          `At most ${count(MAX_ROWS, "row")} can be located at once. ${table.name} has more.`,
        );
      const parts = columns.map(
        (name) => `nullif(trim(${identifier(columnOf(table, name))}::VARCHAR), '')`,
      );
      const file = await context.thread.values.file(table);
      const rows = await engine.rows<{ address: string }>(
        `SELECT concat_ws(', ', ${parts.join(", ")}) AS address FROM ${readParquet(file)}`,
        { signal },
      );
      const texts = rows.map(({ address }) => address);
      const options = { near: near ? splitName(near) : undefined, signal, progress };
      const addresses = await locateAddresses(services, texts, options);
      const unread = texts.filter(
        (text, at) => addresses[at]?.quality === "none" && mayBeTown(text, options.near),
      );
      const towns = await locateTowns(services.gazetteer, [...new Set(unread)], options);
      const results = addresses.map((result, at) => towns.get(texts[at] ?? "") ?? result);

      const sources = new Map(
        results.flatMap(({ source }) => (source ? [[source.name, source]] : [])),
      );
      for (const source of sources.values()) context.credit(source);
      const tally = QUALITIES.map((quality) => ({
        quality,
        rows: results.filter((result) => result.quality === quality).length,
      }))
        .filter(({ rows }) => rows > 0)
        .map(({ quality, rows }) => `${count(rows, quality, quality)} (${MEANINGS[quality]})`);
      const placed = results.filter(({ point }) => point).length;
      const notes = [
        `Placed ${placed.toLocaleString("en-US")} of ${count(results.length, "row")}: ${tally.join(", ") || "none"}.`,
      ];
      const doubts = doubtsOf(results, table.name);
      for (const doubt of doubts) context.doubt(doubt);
      const credited = [...sources.values()].map(describeSource).join("; ");
      return {
        message: [...notes, ...doubts, ...(credited ? [`Source: ${credited}.`] : [])].join(" "),
        located: Draft.parquet(await withShapes(table, matchColumns(results), context), {
          title: `${titleOf(table)}, located`,
          notes,
          previewColumns: ["matched_address", "match_quality"],
          previewRows: 3,
        }),
      };
    },
  });
}

/** "75001 Paris" reads like a number and a street. "1200 Madison, Seattle" is one, and not in Wisconsin. */
function mayBeTown(text: string, near: string[] = []): boolean {
  const { number = "", town = [] } = parseAddress(text) ?? {};
  return (
    !number || (/^\d{4,6}$/.test(number) && [...town, ...near].every((part) => countryCode(part)))
  );
}

function doubtsOf(results: Located[], table: string): string[] {
  const rows = (test: (result: Located) => unknown) => results.filter(test).length;
  const [lost, rough, towns] = [
    rows(({ point }) => !point),
    rows(({ point, note }) => point && note),
    rows(({ quality }) => quality === "town"),
  ];
  return [
    lost && `${count(lost, "row")} of ${table} could not be placed; match_note says why.`,
    rough && `${count(rough, "row")} of ${table} may be in the wrong place; match_note says why.`,
    towns && `${count(towns, "row")} of ${table} can be no nearer than the centre of a town.`,
  ].filter((doubt) => typeof doubt === "string");
}

function columnsOf({ table }: Value): string[] {
  return (table?.columns ?? []).map(({ name }) => name);
}

function columnOf(table: Value, wanted: string): string {
  const found = columnsOf(table).find((name) => name.toLowerCase() === wanted.trim().toLowerCase());
  if (found) return found;
  throw new Problem(
    "unknown_column",
    `${table.name} has no column ${JSON.stringify(wanted)}. It has: ${columnsOf(table).join(", ")}.`,
  );
}

function matchColumns(results: Located[]): Addition {
  return {
    columns: {
      match_quality: "VARCHAR",
      matched_address: "VARCHAR",
      match_note: "VARCHAR",
      match_source: "VARCHAR",
    },
    rows: results.map(({ quality, point, note, source }) => ({
      cells: [quality, point && addressOf(point), note, point && source?.name],
      shape: point && wkb(pointAt(point.centre)),
    })),
  };
}
