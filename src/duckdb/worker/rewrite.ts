import type { DuckDBConnection } from "@duckdb/node-api";
import { INDEXED_PREDICATE, withSpatialIndexes } from "../spatial-joins.ts";

/** A string, which is stepped over, or a number. */
const JSON_SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;
const DOUBLE = { id: "DOUBLE", type_info: null };

/**
 * The statement with its spatial joins made quick, or undefined if it has none to mend. DuckDB's
 * printing of a tree is not always faithful, so this is done only where it is seen to be.
 */
export async function rewritten(
  connection: DuckDBConnection,
  sql: string,
): Promise<string | undefined> {
  if (!INDEXED_PREDICATE.test(sql)) return undefined;
  const call = async (name: string, text: string) =>
    String((await connection.runAndReadAll(`SELECT ${name}($1::VARCHAR)`, [text])).value(0, 0));
  const parse = async (text: string) => readTree(await call("json_serialize_sql", text));
  const print = (tree: unknown) => call("json_deserialize_sql", writeTree(tree));

  const tree = await parse(sql);
  const indexed = withSpatialIndexes(tree);
  if (writeTree(indexed) === writeTree(tree)) return undefined;
  const isFaithful = writeTree(await parse(await print(tree))) === writeTree(tree);
  return isFaithful ? print(indexed) : undefined;
}

/** Numbers are kept as they were written, since JavaScript's would round some. */
function readTree(json: string): unknown {
  const kept = json.replace(JSON_SCALAR, (text, number) => (number ? `{"#":"${number}"}` : text));
  return JSON.parse(kept, (key, node) => {
    if (key === "query_location" || key === "syntax_type") return undefined;
    if (node?.class !== "CONSTANT" || node.value.type.id !== "DOUBLE") return node;
    // Printed bare, 1e6 would come back as a DECIMAL.
    const text = {
      type: { id: "VARCHAR", type_info: null },
      is_null: false,
      value: node.value.value["#"],
    };
    const child = { ...node, alias: "", value: text };
    return {
      class: "CAST",
      type: "OPERATOR_CAST",
      alias: node.alias,
      child,
      cast_type: DOUBLE,
      try_cast: false,
    };
  });
}

function writeTree(tree: unknown): string {
  return JSON.stringify(tree).replace(/\{"#":"([^"]+)"\}/g, "$1");
}
