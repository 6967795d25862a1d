import { constantOf, names, node, nodes, type SqlNode } from "../duckdb/parse.ts";
import { DATA, either, type Fact, type Relation, TYPED, type Use, usesOf } from "./facts.ts";
import { namesPercent, scaleOfName, unitOfName } from "./words.ts";

type Scope = { alias: string; relation: Relation }[];
type Tables = (name: string) => Relation;

const INVENTED: Relation = { columns: [], rest: TYPED, hasData: false, uses: [] };

const COUNTS = /^(count|count_star|count_?if|row_number|rank|dense_rank|percent_rank|cume_dist)$/;
/** These give a value of their first argument, and those after them a value in its unit. */
const PICKS = /^(min|max|any_value|first|last|arg_?(min|max)\w*|(min|max)_by|cast|collate)$/;
const KEEPS_UNIT = /^(sum|avg|mean|median|round)$/;
const AGGREGATES =
  /^(sum|avg|mean|median|min|max|arg_?m\w+|m\w+_by|mode|quantile\w*|stddev\w*|corr)$/;
/** The limits of an interval, which rest on its level as on a constant of the query's own. */
const LIMITS = /^(rate|share)_(low|high)$/;
const LEVEL: Use = { as: "level", value: 0.95 };
/** Any argument of these can come out as it went in. */
const PASSES = /^(coalesce|ifnull|greatest|least|list_value|struct_pack|row|map)$/;

/** Which of a query's columns come from data, which were typed, and the constants behind each. */
export function relationOf(select: SqlNode, outerTables: Tables, outer: Scope = []): Relation {
  const defined = new Map<string, Relation>();
  const tables: Tables = (name) => defined.get(name) ?? outerTables(name);
  if (select.cte_name) defined.set(String(select.cte_name).toLowerCase(), INVENTED);
  for (const { key, value } of nodes(node(select.cte_map).map)) {
    const relation = relationOf(node(node(node(value).query).node), tables, outer);
    defined.set(String(key).toLowerCase(), renamed(relation, node(value).aliases));
  }
  if (select.type !== "SELECT_NODE") {
    return nodes(select.children ?? [select.left, select.right])
      .map((side) => relationOf(side, tables, outer))
      .reduce((left, right) => united(left, right, select.setop_type === "UNION_BY_NAME"));
  }

  const conditions: unknown[] = [select.where_clause, select.having, select.qualify];
  const scope = from(node(select.from_table), tables, outer, conditions);
  const hasData = scope.some(({ relation }) => relation.hasData);
  const result: Relation = { columns: [], hasData, uses: [] };
  // A later item of the list may use an earlier one's alias.
  const visible = [...scope, { alias: "", relation: result }, ...outer];
  const factAs = (as: Use["as"]) => (item: unknown) =>
    factOf(node(item), { tables, scope: visible, hasData, as });
  for (const item of nodes(select.select_list)) {
    const label = String(item.alias || names(item.column_names).at(-1) || "").toLowerCase();
    if (item.class === "STAR") expand(item, scope, result, factAs("operand"));
    else result.columns.push({ ...factAs("operand")(item), label });
  }
  const modifiers = nodes(select.modifiers);
  const keys = modifiers.flatMap(({ orders }) => nodes(orders).map(({ expression }) => expression));
  result.uses = usesOf([
    ...scope.map(({ relation }) => relation),
    ...nodes(conditions).map(factAs("filter")),
    ...nodes(keys)
      .filter((key) => key.class !== "CONSTANT")
      .map(factAs("order")),
    ...nodes(modifiers.map(({ limit }) => limit)).map(factAs("limit")),
  ]);
  return result;
}

function expand(
  star: SqlNode,
  scope: Scope,
  into: Relation,
  factOf: (item: unknown) => Fact,
): void {
  const lower = (name: unknown) => String(name).toLowerCase();
  for (const { alias, relation } of scope) {
    if (star.relation_name && alias !== lower(star.relation_name)) continue;
    for (const column of relation.columns) {
      const isOwn = ({ key }: SqlNode) => lower(node(key).column ?? key) === column.label;
      if (names(star.exclude_list).includes(column.label)) continue;
      const label = lower(nodes(star.rename_list).find(isOwn)?.value ?? column.label);
      into.columns.push({ ...column, label });
    }
    if (relation.rest) into.rest = into.rest ? either([into.rest, relation.rest]) : relation.rest;
  }
  for (const { key, value } of nodes(star.replace_list)) {
    const at = into.columns.findIndex(({ label }) => label === lower(key));
    into.columns[at < 0 ? into.columns.length : at] = { ...factOf(value), label: lower(key) };
  }
  // COLUMNS(…) leaves the order unknown.
  if (star.columns) into.rest = either([...into.columns, ...(into.rest ? [into.rest] : [])]);
}

/** Adds each join's condition to `conditions`. */
function from(table: SqlNode, tables: Tables, outer: Scope, conditions: unknown[]): Scope {
  if (table.type === "JOIN") {
    conditions.push(table.condition);
    const left = from(node(table.left), tables, outer, conditions);
    return [...left, ...from(node(table.right), tables, [...left, ...outer], conditions)];
  }
  const alias = String(table.alias || table.table_name || "").toLowerCase();
  const fact = (item: unknown) =>
    factOf(node(item), { tables, scope: outer, hasData: false, as: "operand" });
  let relation = INVENTED;
  if (table.type === "EMPTY") relation = { ...INVENTED, rest: undefined };
  else if (table.type === "BASE_TABLE") relation = tables(String(table.table_name).toLowerCase());
  else if (table.subquery) relation = relationOf(node(node(table.subquery).node), tables, outer);
  else if (Array.isArray(table.values)) {
    const rows = table.values.map(nodes);
    const cells = (at: number) => either(rows.map((row) => fact(row[at])));
    const columns = (rows[0] ?? []).map((_, at) => ({ ...cells(at), label: `col${at}` }));
    relation = { columns, hasData: false, uses: [] };
  } else if (table.function) {
    const label = String(node(table.function).function_name);
    const made = /^(range|generate_series)$/.test(label) ? TYPED : fact(table.function);
    // Others take tables by name, and what they give is worked out from those.
    relation = /^(range|generate_series|unnest|json_\w+)$/.test(label)
      ? { columns: [{ ...made, label }], hasData: made.readsData, uses: [] }
      : over(
          nodes(node(table.function).children).flatMap((child) =>
            child.class === "COLUMN_REF" || typeof constantOf(child) === "string"
              ? tables(String(constantOf(child) ?? names(child.column_names)[0]).toLowerCase())
              : [],
          ),
          made,
        );
  } else if (table.source || table.query) {
    const read = table.query
      ? [relationOf(node(table.query), tables, outer)]
      : from(node(table.source), tables, outer, conditions).map((each) => each.relation);
    relation = over(read, fact({ children: table.aggregates }));
  }
  return [{ alias, relation: renamed(relation, table.column_name_alias) }];
}

/** A table whose columns cannot be told apart: one typed column that goes in spoils them all. */
function over(read: Relation[], { uses }: Fact): Relation {
  const parts = read.flatMap(({ columns, rest }) => [...columns, ...(rest ? [rest] : [])]);
  return {
    columns: [],
    rest: { ...either([DATA, ...parts]), uses },
    hasData: true,
    uses: usesOf(read),
  };
}

interface Context {
  tables: Tables;
  scope: Scope;
  hasData: boolean;
  as: Use["as"];
}

function factOf(item: SqlNode, context: Context): Fact {
  const { tables, scope, hasData, as } = context;
  const asFilter = as === "operand" ? "filter" : as;
  const each = (items: unknown, use = as) =>
    nodes(items).map((child) => factOf(child, { ...context, as: use }));
  if (
    item.class === "CONSTANT" ||
    (node(item.cast_type).id === "BOOLEAN" && constantOf(node(item.child)))
  ) {
    const value = constantOf(item) ?? 0;
    const isTyped =
      typeof value === "string" ? /[\p{L}\p{N}]/u.test(value) : value !== 0 && value !== 1;
    const isUsed = isTyped || (as !== "operand" && constantOf(item) !== undefined);
    return { ...TYPED, isTyped, uses: isUsed ? [{ as, value }] : [] };
  }
  if (item.class === "COLUMN_REF") return columnOf(names(item.column_names), scope);
  if (item.class === "STAR" || item.class === "POSITIONAL_REFERENCE")
    return (
      over(
        scope.map(({ relation }) => relation),
        DATA,
      ).rest ?? TYPED
    );
  if (item.class === "SUBQUERY") {
    const inner = relationOf(node(node(item.subquery).node), tables, scope);
    const fact = inner.columns[0] ?? inner.rest ?? TYPED;
    if (item.subquery_type === "SCALAR") return { ...fact, uses: usesOf([fact, inner]) };
    const parts = [
      { ...fact, readsData: inner.hasData, uses: inner.uses },
      ...each([item.child], asFilter),
    ];
    return { ...either(parts), isTyped: false };
  }
  if (item.class === "CASE") {
    const checks = nodes(item.case_checks);
    const tests = each(
      checks.map(({ when_expr }) => when_expr),
      asFilter,
    );
    const outcomes = each([...checks.map(({ then_expr }) => then_expr), item.else_expr]);
    return { ...either([...outcomes, ...tests]), isTyped: either(outcomes).isTyped };
  }

  const name = String(
    item.function_name || String(item.type).replace("OPERATOR_", ""),
  ).toLowerCase();
  const isTest = /^(compare_|conjunction_|not$|is_|!?~~|(within_m|contains|starts_with)$)/.test(
    name,
  );
  const operands = nodes(item.children ?? Object.values(item)).filter((child) => child.class);
  const parts = each(name === "round" ? operands.slice(0, 1) : operands, isTest ? asFilter : as);
  const [first = TYPED] = parts;
  const chosen = [
    ...each([item.filter, item.filter_expr], asFilter),
    ...each(nodes(item.orders ?? node(item.order_bys).orders).map(({ expression }) => expression)),
  ];
  let uses = usesOf([...parts, ...chosen]);
  const place = parts.find((part) => part.place)?.place;
  if (/^compare_(equal|notequal|in|not_in)$/.test(name) && place) {
    const labels = parts.filter((part) => !part.readsData).flatMap((part) => part.uses);
    uses = uses.map((use) =>
      labels.includes(use) ? { ...use, place, isMatch: !name.includes("not") } : use,
    );
  }
  if (LIMITS.test(name)) uses = [...uses, LEVEL];
  if (AGGREGATES.test(name)) {
    const read = usesOf(parts).filter((use) => use.as === "column" && !use.isInherited);
    uses = [...uses, ...read.map((use): Use => ({ ...use, as: "aggregate" }))];
  }

  if (COUNTS.test(name)) {
    const kind = item.class === "WINDOW" || item.distinct ? "worked" : "count";
    return { kind, readsData: hasData, isTyped: false, uses };
  }
  if (PICKS.test(name)) return { ...first, place: name === "cast" ? first.place : undefined, uses };
  const fact = { ...either(parts), uses };
  if (PASSES.test(name)) return fact;
  // Nought times anything reads nothing, and neither does "or true".
  const isVoid =
    name === "*"
      ? operands.some((child) => constantOf(child) === 0)
      : name === "conjunction_or" && parts.some((part) => !part.readsData);
  const isTyped = !isTest && fact.isTyped && !parts.some((part) => part.readsData && !part.isTyped);
  const unitName = KEEPS_UNIT.test(name) ? first.name : /_m2?$/.test(name) ? name : undefined;
  return { ...fact, readsData: fact.readsData && !isVoid, isTyped, name: unitName };
}

function columnOf(path: string[], scope: Scope): Fact {
  const qualified = path.length > 1 ? scope.filter(({ alias }) => alias === path[0]) : [];
  const label = path[qualified.length > 0 ? 1 : 0];
  const relations = (qualified.length > 0 ? qualified : scope).map(({ relation }) => relation);
  const listed = relations.flatMap(({ columns }) => columns).find((other) => other.label === label);
  const fact = listed ?? either(relations.flatMap(({ rest }) => rest ?? []));
  const name = path.at(-1) ?? "";
  const uses: Use[] = [...fact.uses, { as: "column", value: name, place: fact.place }];
  return { ...fact, name: keepsUnit(fact.name, name) ? fact.name : name, uses };
}

/** An alias converts nothing, but it may say that the `m` of `wait_m` or `gdp_m` is no metre. */
function keepsUnit(earlier: string | undefined, alias: string): boolean {
  const [had, has] = [unitOfName(earlier), unitOfName(alias)];
  if (scaleOfName(alias)) return false;
  return has
    ? has.dimension === had?.dimension
    : Boolean(had ?? scaleOfName(earlier)) || namesPercent(earlier);
}

/** `AS t(a, b)`. */
function renamed(relation: Relation, aliases: unknown): Relation {
  const given = names(aliases).map((label, at) => ({
    ...((relation.rest && either([...relation.columns, relation.rest])) ??
      relation.columns[at] ??
      TYPED),
    label,
  }));
  return { ...relation, columns: [...given, ...relation.columns.slice(given.length)] };
}

/** One typed row among real ones spoils the column: nothing says afterwards which row it was. */
function united(left: Relation, right: Relation, byName: boolean): Relation {
  const columns = left.columns.map((column, at) => {
    const partner = byName
      ? right.columns.find(({ label }) => label === column.label)
      : right.columns[at];
    return { ...either([column, partner ?? right.rest ?? DATA]), label: column.label };
  });
  const added = right.columns.filter(
    ({ label }) => byName && !columns.some((other) => other.label === label),
  );
  return {
    columns: [...columns, ...added],
    rest: left.rest && over([left, right], DATA).rest,
    hasData: left.hasData && right.hasData,
    uses: usesOf([left, right]),
  };
}
