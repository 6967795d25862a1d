import { isRecord } from "../../../base/json.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import { findColumn, type StoredTable, typeOf } from "../../../duckdb/stored-table.ts";
import { type ChartField, chartFields, type Spec } from "./chart-rows.ts";
import { isExpression } from "./chart-safety.ts";

/** Where a spec names columns. */
const NAMES_FIELDS =
  /^(field|fields|groupby|fold|flatten|repeat|row|column|layer|pivot|density|regression|loess|quantile|on|stack|impute|key)$/;
/** Rows come from the table alone, and `usermeta` can carry options for the code that draws. */
const DROPPED = new Set(["data", "datasets", "usermeta", "$schema"]);

const TIME_UNITS = {
  year: "utcyear",
  month: "utcyearmonth",
  day: "utcyearmonthdate",
  minute: "utcyearmonthdatehoursminutes",
};
const FINEST_UNIT = "utcyearmonthdatehoursminutesseconds";

/** Fits a spec to its table: safe field names under their real titles, types, and times in UTC. */
export async function fitSpec(
  spec: Spec,
  table: StoredTable,
  { engine, signal }: { engine: Engine; signal: AbortSignal },
): Promise<Spec> {
  const fields = chartFields(table.columns);
  const units = await timeUnits(engine, table, signal);
  const makesFields = JSON.stringify(spec).includes('"transform":');

  function fieldNamed(name: string): ChartField | undefined {
    const spellings = [name, name.replace(/\\(.)/g, "$1")];
    const exact = fields.find((column) => spellings.includes(column.name));
    return (
      exact ??
      (makesFields
        ? undefined
        : fields.find((column) => column.name.toLowerCase() === name.toLowerCase()))
    );
  }

  function fitChannel(channel: Spec): Spec {
    if (typeof channel.field !== "string") return channel;
    const column = fieldNamed(channel.field);
    if (!column) {
      if (!makesFields) findColumn({ name: table.name, columns: fields }, channel.field);
      return channel;
    }
    const { aggregate, bin, timeUnit } = channel;
    const type = { number: "quantitative", time: "temporal" }[String(typeOf(column))] ?? "nominal";
    const title = typeof aggregate === "string" ? `${aggregate} of ${column.name}` : column.name;
    const unit = units[column.name] ?? (channel.type === "temporal" && TIME_UNITS.day);
    return {
      title,
      ...(!aggregate && !bin && !timeUnit && { type, ...(unit && { timeUnit: unit }) }),
      ...channel,
    };
  }

  function rewrite(value: unknown, key: string, parentKey: string): unknown {
    if (Array.isArray(value)) return value.map((item) => rewrite(item, key, parentKey));
    if (key === "timeUnit") return inUtc(value);
    if (key === "title" && typeof value === "string") return safeTitle(value);
    if (isExpression(key, value)) {
      return value.replace(/datum\[(['"])(.*?)\1\]/g, (text, _quote, name) => {
        const column = fieldNamed(name);
        return column ? `datum['${column.field}']` : text;
      });
    }
    if (typeof value === "string")
      return (NAMES_FIELDS.test(key) && fieldNamed(value)?.field) || value;
    if (!isRecord(value)) return value;
    const node = parentKey === "encoding" || key === "facet" ? fitChannel(value) : value;
    const kept = Object.entries(node).filter(
      ([name, child]) => !DROPPED.has(name) || (isRecord(child) && "url" in child),
    );
    return Object.fromEntries(kept.map(([name, child]) => [name, rewrite(child, name, key)]));
  }

  const fitted = rewrite(spec, "", "");
  return isRecord(fitted) ? fitted : {};
}

/** Vega-Lite pastes titles into expressions with only quotes escaped, and uses them as keys. */
function safeTitle(title: string): string {
  return title in {} ? `${title} ` : title.replaceAll("\\", "\u29f5");
}

function inUtc(unit: unknown): unknown {
  if (isRecord(unit)) return { ...unit, utc: true };
  return String(unit).replace(/^(binned)?(utc)?/, "$1utc");
}

/** For each column of times, the coarsest unit that loses nothing. */
async function timeUnits(
  engine: Engine,
  { columns, file }: StoredTable,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const choices = columns
    .filter((column) => typeOf(column) === "time")
    .map(({ name }) => {
      const cell = `${identifier(name)}::TIMESTAMP`;
      const cases = Object.entries(TIME_UNITS).map(
        ([part, unit]) => `WHEN bool_and(date_trunc('${part}', ${cell}) = ${cell}) THEN '${unit}'`,
      );
      return `CASE ${cases.join(" ")} ELSE '${FINEST_UNIT}' END AS ${identifier(name)}`;
    });
  const select = `SELECT ${choices.join(", ")} FROM ${readParquet(file)}`;
  const [units] = choices.length ? await engine.rows<object>(select, { signal }) : [];
  return Object.assign(Object.create(null), units);
}
