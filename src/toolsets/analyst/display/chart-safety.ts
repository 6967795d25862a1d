import { isRecord } from "../../../base/json.ts";
import { messageOf, Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import type { Spec } from "./chart-rows.ts";

const LOADS = new Set(["url", "href"]);
/** Raw Vega, event streams with filters of their own, and binding to the page's elements. */
const SCRIPTS = new Set(["signal", "encode", "selection", "element"]);
const SELECTION_KEYS = new Set(["type", "fields", "encodings", "nearest", "resolve"]);
const FUNCTIONS = new Set(
  `abs ceil floor round sqrt pow exp log min max if isValid isFinite isNaN toNumber toString
   format lower upper length substring truncate indexof utcFormat utcyear utcmonth utcdate utcday`.split(
    /\s+/,
  ),
);

export function isExpression(key: string, value: unknown): value is string {
  return typeof value === "string" && /^(calculate|filter|test|not|and|or|expr|\w+Expr)$/.test(key);
}

function invalidSpec(detail: string): Problem {
  return new Problem("invalid_spec", detail, {
    fixHint: "Work values out in sql, and give mark, x, y and series in place of spec.",
  });
}

/** Refuses a spec that could load or link to an address, or do more than arithmetic on a row. */
export async function checkSafety(spec: Spec): Promise<void> {
  const { parseExpression } = await import("vega");

  function checkExpression(text: string): void {
    let tree: unknown;
    try {
      tree = parseExpression(text);
    } catch (error) {
      throw invalidSpec(`The expression "${cut(text, 80)}" does not parse: ${messageOf(error)}.`);
    }
    if (isPlain(tree)) return;
    throw invalidSpec(
      `The expression "${cut(text, 80)}" may use only datum's fields, operators and ${[...FUNCTIONS].join(", ")}.`,
    );
  }

  function check(key: string, value: unknown): void {
    if (LOADS.has(key) || (/^(mark|type)$/.test(key) && value === "image")) {
      throw invalidSpec("A chart cannot load or link to a URL. Its rows come from sql.");
    }
    const events = key === "select" && isRecord(value) && Object.keys(value);
    const refused = SCRIPTS.has(key)
      ? key
      : (events || []).find((name) => !SELECTION_KEYS.has(name));
    if (refused) throw invalidSpec(`A chart cannot use "${refused}".`);
    // Vega-Lite pastes these into expressions as they are.
    if (
      /^(format|formatType|\w+Format(Type)?|as|field|name)$/.test(key) &&
      /["'\\]/.test(String(value))
    ) {
      throw invalidSpec(`${key} cannot hold a quote or a backslash.`);
    }
    if (isExpression(key, value)) checkExpression(value);
    if (Array.isArray(value)) for (const item of value) check(key, item);
    if (isRecord(value)) for (const [name, child] of Object.entries(value)) check(name, child);
  }

  check("", spec);
}

function isPlain(node: unknown): boolean {
  if (!isRecord(node)) return false;
  const all = (nodes: unknown) => Array.isArray(nodes) && nodes.every(isPlain);
  switch (node.type) {
    case "Literal":
      return true;
    case "MemberExpression": {
      const { object, property, computed } = node;
      const named = !computed || (isRecord(property) && property.type === "Literal");
      return named && isRecord(object) && object.name === "datum";
    }
    case "CallExpression":
      return (
        isRecord(node.callee) && FUNCTIONS.has(String(node.callee.name)) && all(node.arguments)
      );
    case "ArrayExpression":
      return all(node.elements);
    case "UnaryExpression":
      return isPlain(node.argument);
    case "BinaryExpression":
    case "LogicalExpression":
      return all([node.left, node.right]);
    case "ConditionalExpression":
      return all([node.test, node.consequent, node.alternate]);
    default:
      return false;
  }
}

/** Refuses what Vega-Lite or Vega would fail on, while the model can still mend it. */
export async function checkCompiles(spec: Spec): Promise<void> {
  const [{ compile }, { parse, logger, None }] = await Promise.all([
    import("vega-lite"),
    import("vega"),
  ]);
  try {
    const whole = JSON.parse(JSON.stringify({ ...spec, data: { values: [] } }));
    parse(compile(whole, { logger: logger(None) }).spec, undefined, { ast: true });
  } catch (error) {
    throw invalidSpec(`That is not a valid Vega-Lite spec: ${cut(messageOf(error), 300)}`);
  }
}
