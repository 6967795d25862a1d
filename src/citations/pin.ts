import { constantOf, names, node, nodes, type SqlNode, walkSql } from "../duckdb/parse.ts";

const NAME = /^(["']?)[^\s"'(),;]+\1/;

/**
 * A query with other tables in the place of some that it names. A name in the library moves on to
 * each new version, so a citation is stored with the short name of the copy that it read.
 */
export function pinTables(sql: string, tree: SqlNode, pinned: Map<string, string>): string {
  const edits = new Map<number, string>();
  walkSql(tree, (item, withNames) => {
    const pin = (at: SqlNode, name: string, alias = "") => {
      const table = withNames.has(name) ? undefined : pinned.get(name);
      if (table) edits.set(Number(at.query_location), table + alias);
    };
    if (item.type === "BASE_TABLE") {
      const name = String(item.table_name).toLowerCase();
      pin(item, name, item.alias ? "" : ` AS ${name}`);
    }
    const call = node(item.function);
    if (String(call.function_name).toLowerCase() !== "nearest") return;
    for (const given of nodes(call.children).slice(0, 2))
      pin(given, names(given.column_names)[0] ?? String(constantOf(given)).toLowerCase());
  });
  // DuckDB counts bytes.
  const bytes = Buffer.from(sql);
  const starts = [...edits.keys()].sort((a, b) => a - b);
  const pieces = starts.map((start, index) =>
    bytes.toString("utf8", start, starts[index + 1]).replace(NAME, () => edits.get(start) ?? ""),
  );
  return bytes.toString("utf8", 0, starts[0]) + pieces.join("");
}
