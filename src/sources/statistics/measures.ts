import type { Engine } from "../../duckdb/engine.ts";
import { names, node, nodes, parseSql, type SqlNode, walkSql } from "../../duckdb/parse.ts";
import type { ThreadValues } from "../../state/values.ts";
import { HANDLE_PREFIX, type Measure, type Value } from "../../wire/values.ts";

/** `isPublished` if its source says so. Otherwise it is read from the name. */
export type MeasureOf = (column: string) => { measure: Measure; isPublished: boolean };

export const MARGIN_SUFFIX = "_moe";
/** Of the Census Bureau's margins, which are the only published ones. */
export const MARGIN_LEVEL = 0.9;

const SIGNS: [Measure, RegExp][] = [
  ["margin", /\b(moe|margin of error)\b/],
  ["median", /\b(median|quartile|percentile)\b/],
  [
    "rate",
    /%|\b(rates?|ratio|share|pct|percent(age)?|proportion|per|mean|avg|average|density|index|expectancy|score|factor)\b/,
  ],
];

/** These give a value of their first argument, or all but. */
const HANDS_ON = /^(round|coalesce|ifnull|nullif|any_value|first|last|min|max)$/;

/** What a name or a label says that its figures are. */
export function measureNamed(name: string): Measure {
  const words = name.replace(/(?<=\p{Ll})(?=\p{Lu})|_|(?<=\p{L})(?=\d)/gu, " ").toLowerCase();
  return SIGNS.find(([, sign]) => sign.test(words))?.[0] ?? "count";
}

/** The column that an expression is, but for casts, rounding, a test or a change of unit. In lower case. */
export function columnBehind(expression: SqlNode): string | undefined {
  if (expression.class === "COLUMN_REF") return names(expression.column_names).at(-1);
  if (expression.class === "CAST") return columnBehind(node(expression.child));
  if (expression.class === "CASE")
    return columnBehind(node(nodes(expression.case_checks)[0]?.then_expr));
  const name = String(expression.function_name ?? expression.type).replace("OPERATOR_", "");
  const [first = {}, second = {}] = nodes(expression.children);
  if (name === "*" && first.class === "CONSTANT") return columnBehind(second);
  const isScaled = (name === "*" || name === "/") && second.class === "CONSTANT";
  return isScaled || HANDS_ON.test(name.toLowerCase()) ? columnBehind(first) : undefined;
}

/**
 * What the columns of some tables measure. A source says so of those that it gave, and that follows
 * them through each query that renamed them, and then through `tree`.
 */
export async function measuresOf(
  tables: Value[],
  { values, engine }: { values: ThreadValues; engine: Engine },
  tree?: SqlNode,
): Promise<MeasureOf> {
  const published = new Map<string, Measure>();
  const note = (column: string, measure: Measure | undefined) => {
    // Where two columns had one name, the one that does not add up is the safer guess.
    if (measure && (measure !== "count" || !published.has(column))) published.set(column, measure);
  };
  const followAliases = (query: SqlNode | undefined) => {
    const aliases: [string, string | undefined][] = [];
    walkSql(query, (item) => {
      if (item.class && item.alias) aliases.push([String(item.alias), columnBehind(item)]);
      for (const { key, value } of nodes(item.rename_list))
        aliases.push([String(value), String(node(key).column ?? key).toLowerCase()]);
    });
    // A subquery's names can come before or after their use.
    for (const [alias, column = ""] of [...aliases, ...aliases.toReversed()])
      note(alias.toLowerCase(), published.get(column));
  };

  const seen = new Set<string>();
  async function visit({ name, origin }: Value): Promise<void> {
    const declared = origin.sources.flatMap(({ measures = {} }) => Object.entries(measures));
    if (declared.length === 0 || seen.has(name)) return;
    seen.add(name);
    for (const [column, measure] of declared) note(column.toLowerCase(), measure);
    for (const input of origin.inputs) {
      const value = await values.find(input);
      if (value) await visit(value);
    }
    const { sql } = origin.arguments;
    if (typeof sql !== "string") return;
    // A bare table's name, or another dialect, does not parse and renames nothing.
    followAliases(await parseSql(engine, sql.replaceAll(HANDLE_PREFIX, "")).catch(() => undefined));
  }
  for (const table of tables) await visit(table);
  if (published.size > 0) followAliases(tree);

  return (column) => {
    const measure = published.get(column.toLowerCase());
    return { measure: measure ?? measureNamed(column), isPublished: measure !== undefined };
  };
}
