import { isRecord } from "../../base/json.ts";
import type { SqlNode } from "../../duckdb/parse.ts";

/**
 * Where a value comes from. A `plain` constant is one that arithmetic needs and that says nothing
 * about the world (0, 1); a `factor` may also multiply or divide (1000, 0.3048).
 */
type Provenance = "data" | "plain" | "factor" | "constant" | "written";

/** `rest` is for columns that are not listed, as a source's are not. */
interface Relation {
  columns: { name: string; isWritten: boolean }[];
  rest?: { isWritten: boolean };
  /** No row of it comes from data: VALUES, a range, a SELECT with no FROM. */
  isInvented: boolean;
}

export interface Authorship {
  /** Lower-case names. */
  writtenColumns: Set<string>;
  isInvented: boolean;
}

export interface Surroundings {
  /** A table of the thread; undefined for a source. */
  table(name: string): (Authorship & { columns: string[] }) | undefined;
  /** A number that the user gave is theirs, not the model's. */
  isUsers(number: number): boolean;
}

type Scope = { alias: string; relation: Relation }[];

const CONVERSIONS = [
  2, 12, 24, 60, 365, 3600, 0.3048, 3.28084, 1609.344, 1.609344, 0.621371, 2.58999, 2.47105,
  4046.856, 10.7639,
];
/** Their result is one of their arguments, so a constant among those can come out as it went in. */
const PASS_THROUGH =
  /^(coalesce|ifnull|if|greatest|least|list_value|struct_pack|row|map|add|subtract|\+|-)$/;
const SCALING = /^(\*|\/|\/\/|multiply|divide)$/;

const nodes = (list: unknown): SqlNode[] => (Array.isArray(list) ? list.filter(isRecord) : []);
const node = (item: unknown): SqlNode => (isRecord(item) ? item : {});
const names = (list: unknown): string[] =>
  Array.isArray(list) ? list.map((name) => String(name).toLowerCase()) : [];

/** Which of a query's result columns hold numbers that were typed into it, here or some steps back. */
export function authorshipOf(
  tree: SqlNode,
  resultColumns: string[],
  around: Surroundings,
): Authorship {
  function query(select: SqlNode, outerTables: Map<string, Relation>, outer: Scope): Relation {
    const tables = new Map(outerTables);
    for (const { key, value } of nodes(node(select.cte_map).map)) {
      const defined = query(node(node(node(value).query).node), tables, outer);
      tables.set(String(key).toLowerCase(), renamed(defined, node(value).aliases));
    }
    if (select.type !== "SELECT_NODE") {
      const sides = nodes(select.children ?? [select.left, select.right]).map((side) =>
        query(side, tables, outer),
      );
      return sides.reduce((left, right) =>
        united(left, right, select.setop_type === "UNION_BY_NAME"),
      );
    }

    const scope = from(node(select.from_table), tables, outer);
    const result: Relation = {
      columns: [],
      isInvented: scope.every(({ relation }) => relation.isInvented),
    };
    // A later item of the list may use an earlier one's alias.
    const visible = [...scope, { alias: "", relation: result }, ...outer];
    const isWritten = (item: SqlNode) =>
      expression(item, tables, visible, result.isInvented) !== "data";
    for (const item of nodes(select.select_list)) {
      if (item.class !== "STAR") {
        const name = String(item.alias || names(item.column_names).at(-1) || "").toLowerCase();
        result.columns.push({ name, isWritten: isWritten(item) });
        continue;
      }
      const replaced = nodes(item.replace_list).map(({ key, value }) => ({
        name: String(key).toLowerCase(),
        isWritten: isWritten(node(value)),
      }));
      const gone = [...names(item.exclude_list), ...replaced.map(({ name }) => name)];
      const newNames = new Map(
        nodes(item.rename_list).map(({ key, value }) => [
          String(node(key).column).toLowerCase(),
          String(value).toLowerCase(),
        ]),
      );
      for (const { alias, relation } of scope) {
        if (item.relation_name && alias !== String(item.relation_name).toLowerCase()) continue;
        const kept = relation.columns.filter(({ name }) => !gone.includes(name));
        result.columns.push(
          ...kept.map((column) => ({ ...column, name: newNames.get(column.name) ?? column.name })),
        );
        if (relation.rest && !result.rest?.isWritten) result.rest = relation.rest;
      }
      result.columns.push(...replaced);
    }
    return result;
  }

  function from(table: SqlNode, tables: Map<string, Relation>, outer: Scope): Scope {
    if (table.type === "JOIN") {
      const left = from(node(table.left), tables, outer);
      return [...left, ...from(node(table.right), tables, [...left, ...outer])];
    }
    const alias = String(table.alias || table.table_name || "").toLowerCase();
    return [
      { alias, relation: renamed(relationOf(table, tables, outer), table.column_name_alias) },
    ];
  }

  function relationOf(table: SqlNode, tables: Map<string, Relation>, outer: Scope): Relation {
    const unlisted = (isWritten: boolean, isInvented = isWritten) => ({
      columns: [],
      rest: { isWritten },
      isInvented,
    });
    switch (table.type) {
      case "BASE_TABLE": {
        const name = String(table.table_name).toLowerCase();
        const stored = around.table(name);
        const columns = stored?.columns.map((column) => ({
          name: column,
          isWritten: stored.writtenColumns.has(column),
        }));
        return (
          tables.get(name) ??
          (stored && columns ? { columns, isInvented: stored.isInvented } : unlisted(false))
        );
      }
      case "SUBQUERY":
        return query(node(node(table.subquery).node), tables, outer);
      case "TABLE_FUNCTION":
        return unlisted(expression(node(table.function), tables, outer, true) !== "data");
      case "PIVOT":
        return unlisted(
          from(node(table.source), tables, outer).some(({ relation }) => hasWritten(relation)),
          false,
        );
      case "SHOW_REF":
        return unlisted(hasWritten(query(node(table.query), tables, outer)), false);
      case "EMPTY":
        return { columns: [], isInvented: true };
      default:
        return unlisted(true);
    }
  }

  function expression(
    item: SqlNode,
    tables: Map<string, Relation>,
    scope: Scope,
    isInvented: boolean,
  ): Provenance {
    const each = (items: unknown) =>
      nodes(items).map((child) => expression(child, tables, scope, isInvented));
    switch (item.class) {
      case "CONSTANT":
        return constant(node(item.value), around);
      case "COLUMN_REF":
        return column(names(item.column_names), scope);
      case "STAR":
        return scope.some(({ relation }) => hasWritten(relation)) ? "written" : "data";
      case "CAST":
      case "COLLATE":
        return each([item.child])[0] ?? "written";
      case "SUBQUERY":
        return item.subquery_type === "SCALAR" &&
          hasWritten(query(node(node(item.subquery).node), tables, scope))
          ? "written"
          : "data";
      case "CASE": {
        const outcomes = each([
          ...nodes(item.case_checks).map((check) => check.then_expr),
          item.else_expr,
        ]);
        return outcomes.every((outcome) => outcome === "data" || outcome === "plain")
          ? "data"
          : "written";
      }
    }
    const name = String(
      item.function_name ?? String(item.type).replace("OPERATOR_", ""),
    ).toLowerCase();
    if (/^(count|count_star|count_if|row_number|rank|dense_rank|ntile)$/.test(name))
      return isInvented ? "written" : "data";
    const parts = each(item.children ?? Object.values(item));
    if (parts.includes("written")) return "written";
    if (!parts.includes("data"))
      return parts.includes("constant") || !SCALING.test(name) ? "constant" : "factor";
    if (SCALING.test(name)) return parts.includes("constant") ? "written" : "data";
    if (PASS_THROUGH.test(name))
      return parts.every((part) => part === "data" || part === "plain") ? "data" : "written";
    // Elsewhere a constant is a setting: round(x, 2), buffer_m(g, 500), x > 10.
    return "data";
  }

  const { columns, rest, isInvented } = query(tree, new Map(), []);
  const written = resultColumns.filter((name, position) => {
    const listed = rest ? columns.find((other) => other.name === name) : columns[position];
    return (
      listed?.isWritten ??
      (rest?.isWritten ||
        columns.some((other) => !other.name && other.isWritten && /\W/.test(name)))
    );
  });
  return { writtenColumns: new Set(written), isInvented };
}

function constant({ type, value, is_null }: SqlNode, { isUsers }: Surroundings): Provenance {
  const number = Math.abs(Number(value) / 10 ** Number(node(node(type).type_info).scale ?? 0));
  if (is_null || number === 0 || number === 1 || isUsers(number)) return "plain";
  if (Number.isNaN(number)) return /\d/.test(String(value)) ? "constant" : "plain";
  const isFactor =
    Number.isInteger(Math.log10(number)) ||
    CONVERSIONS.some((factor) => Math.abs(number / factor - 1) < 5e-4);
  return isFactor ? "factor" : "constant";
}

function column(path: string[], scope: Scope): Provenance {
  const qualified = path.length > 1 ? scope.filter(({ alias }) => alias === path[0]) : [];
  const name = path[qualified.length > 0 ? 1 : 0];
  const relations = (qualified.length > 0 ? qualified : scope).map(({ relation }) => relation);
  const listed = relations.flatMap(({ columns }) => columns).find((other) => other.name === name);
  // Unlisted, it may be in a source or in VALUES; with both in view, VALUES names its columns col0, col1.
  const rests = relations.flatMap(({ rest }) => rest ?? []);
  const isWritten =
    listed?.isWritten ??
    (/^(col\d+|range|generate_series|unnest)$/.test(name ?? "")
      ? rests.some((rest) => rest.isWritten)
      : rests.length > 0 && rests.every((rest) => rest.isWritten));
  return isWritten ? "written" : "data";
}

function hasWritten({ columns, rest }: Relation): boolean {
  return Boolean(rest?.isWritten) || columns.some(({ isWritten }) => isWritten);
}

/** `AS t(a, b)`. */
function renamed(relation: Relation, aliases: unknown): Relation {
  const given = names(aliases).map((name, position) => ({
    name,
    isWritten: relation.columns[position]?.isWritten ?? relation.rest?.isWritten ?? false,
  }));
  return { ...relation, columns: [...given, ...relation.columns.slice(given.length)] };
}

/** One typed row among real ones spoils the column: nothing says afterwards which row it was. */
function united(left: Relation, right: Relation, byName: boolean): Relation {
  const partner = (name: string, position: number) =>
    (byName ? right.columns.find((other) => other.name === name) : right.columns[position]) ??
    right.rest;
  const columns = left.columns.map(({ name, isWritten }, position) => ({
    name,
    isWritten: isWritten || Boolean(partner(name, position)?.isWritten),
  }));
  const added = byName
    ? right.columns.filter(({ name }) => !columns.some((other) => other.name === name))
    : [];
  return {
    columns: [...columns, ...added],
    rest: left.rest && { isWritten: left.rest.isWritten || hasWritten(right) },
    isInvented: left.isInvented || right.isInvented,
  };
}
