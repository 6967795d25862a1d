import { cut } from "../base/text.ts";
import { constantOf, node, nodes, type SqlNode } from "../duckdb/parse.ts";
import type { Query } from "./run.ts";
import type { CitedTable } from "./tables.ts";

/** `#1` is the first operand, and `#*` all that follow it. */
const PHRASES: Record<string, string> = {
  count_star: "the number of rows",
  count: "the number of #1 values",
  count_if: "the number of rows where #1",
  sum: "total #1",
  avg: "mean #1",
  median: "median #1",
  min: "lowest #1",
  max: "highest #1",
  arg_min: "#1 with the lowest #2",
  arg_max: "#1 with the highest #2",
  round: "#1",
  operator_cast: "#1",
  "-": "#1 − #2",
  "+": "#1 + #2",
  "*": "#1 × #2",
  "/": "#1 ÷ #2",
  "~~": "#1 is like #2",
  "~~*": "#1 is like #2",
  compare_equal: "#1 is #2",
  compare_notequal: "#1 is not #2",
  compare_lessthan: "#1 is under #2",
  compare_greaterthan: "#1 is over #2",
  compare_lessthanorequalto: "#1 is at most #2",
  compare_greaterthanorequalto: "#1 is at least #2",
  compare_between: "#1 is from #2 to #3",
  compare_in: "#1 is one of #*",
  compare_not_in: "#1 is none of #*",
  operator_is_null: "#1 is empty",
  operator_is_not_null: "#1 is filled",
  operator_not: "not #1",
};

/** A model titles its own queries, so those are also named by what they read. */
export function titleOf({ name, lineage: [value, ...behind], sources }: CitedTable): string {
  if (!value) return sources[0]?.name ?? name;
  const roots = behind.filter(
    ({ origin }, at) =>
      !origin.arguments.sql && behind.slice(0, at).every((between) => between.origin.arguments.sql),
  );
  const read = value.origin.arguments.sql && roots.map((root) => root.title ?? root.name).join();
  return `${value.title ?? name}${read ? ` (from ${read})` : ""}`;
}

/** What a citation asks, of which table and from which source, with no SQL in it. */
export function describe({ tree, tables }: Query): string {
  function select(query: SqlNode): string {
    if (query.type !== "SELECT_NODE")
      return nodes([query.left, query.right]).map(select).join(" with ");
    const [order] = nodes(query.modifiers).flatMap(({ orders }) => nodes(orders));
    const offset = nodes(query.modifiers)
      .map((each) => constantOf(node(each.offset)))
      .find(Boolean);
    return [
      nodes(query.select_list)
        .map((item) => words(item))
        .join(", "),
      from(node(query.from_table)).replace(/^./s, " in $&"),
      query.where_clause && `, where ${words(node(query.where_clause))}`,
      order &&
        `, ranked ${Number(offset ?? 0) + 1} by ${order.type === "DESCENDING" ? "highest" : "lowest"} ${words(node(order.expression))}`,
    ]
      .filter(Boolean)
      .join("");
  }

  function from(table: SqlNode): string {
    if (table.type === "JOIN") return `${from(node(table.left))} and ${from(node(table.right))}`;
    if (table.subquery) return `(${select(node(node(table.subquery).node))})`;
    const name = String(table.table_name ?? "").toLowerCase();
    const known = tables.find((each) => each.name === name);
    return known ? titleOf(known) : name;
  }

  function words(item: SqlNode, isInner = false): string {
    const constant = constantOf(item);
    if (item.class === "CONSTANT")
      return typeof constant === "string" ? `“${constant}”` : `${constant ?? "empty"}`;
    if (item.class === "STAR") return "rows";
    if (Array.isArray(item.column_names)) return item.column_names.at(-1).replaceAll("_", " ");
    if (item.subquery) return `(${select(node(node(item.subquery).node))})`;
    const name = String(item.function_name || item.type).toLowerCase();
    const isJoined = item.is_operator === true || item.class === "CONJUNCTION";
    const operands = nodes(
      item.children ?? [
        item.input ?? item.left ?? item.child,
        item.lower ?? item.right,
        item.upper,
      ],
    );
    const parts = operands.map((operand) => words(operand, isJoined));
    const phrase =
      item.class === "CONJUNCTION"
        ? parts.join(name.endsWith("or") ? " or " : " and ")
        : (PHRASES[name]?.replace(/#([\d*])/g, (_all, at) =>
            at === "*" ? parts.slice(1).join(", ") : (parts[at - 1] ?? ""),
          ) ?? [name.replaceAll("_", " "), parts.join(", ")].filter(Boolean).join(" of "));
    const said = `${phrase}${item.distinct ? " that differ" : ""}${item.filter ? ` where ${words(node(item.filter))}` : ""}`;
    return isInner && (isJoined || item.filter) ? `(${said})` : said;
  }

  const said = cut(select(tree), 400);
  const sources = tables
    .flatMap((table) => table.sources)
    .map(({ name, release = "" }) => (name.includes(release) ? name : `${name} ${release}`));
  return [said, ...new Set(sources.filter((source) => !said.includes(source)))].join("; ");
}
