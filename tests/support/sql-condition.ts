const TOKEN = /\s*(?:(?:DATE )?'(?:[^']|'')*'|-?\d[\d.e+-]*|<>|<=|>=|[\w:]+|\S)/gi;

/**
 * A fake service's own reading of a condition in SQL: gives a test of a record. It throws on
 * anything that it does not know. `functions` adds tests such as `within_box(…)`.
 */
export function matcher(sql, columns, functions = {}) {
  const tokens = sql.match(TOKEN).map((token) => token.trim());
  const takes = (word) => tokens[0]?.toUpperCase() === word && tokens.shift();
  const needs = (word) => takes(word) || fail();
  const fail = () => {
    throw new Error(`Cannot read ${tokens[0] ?? "the end"} in: ${sql}`);
  };
  function list() {
    needs("(");
    const items = [operand()];
    while (takes(",")) items.push(operand());
    needs(")");
    return items;
  }

  function operand() {
    if (takes("UPPER")) {
      const [inner] = list();
      return (row) => inner(row)?.toUpperCase();
    }
    const token = tokens[0] ?? fail();
    const isLiteral = /^(DATE )?'|^-?\d|^(true|false)$/i.test(token);
    if (!isLiteral && !columns.includes(token)) fail();
    tokens.shift();
    if (!isLiteral) return (row) => row[token];
    if (/^DATE/i.test(token)) return () => Date.parse(token.slice(6, -1));
    return () => (token[0] === "'" ? token.slice(1, -1).replaceAll("''", "'") : JSON.parse(token));
  }

  function test() {
    if (takes("(")) {
      const inner = either();
      needs(")");
      return inner;
    }
    if (Object.hasOwn(functions, tokens[0])) {
      const [call, given] = [functions[tokens.shift()], list()];
      return (row) => call(...given.map((item) => item(row)));
    }
    const left = operand();
    const known = (check) => (row) => left(row) != null && check(left(row), row);
    if (takes("IS")) {
      const isNot = Boolean(takes("NOT"));
      needs("NULL");
      return (row) => (left(row) != null) === isNot;
    }
    const isNot = Boolean(takes("NOT"));
    if (takes("IN")) {
      const items = list();
      return known((cell) => items.some((item) => item() === cell) !== isNot);
    }
    if (takes("LIKE")) {
      const pattern = new RegExp(`^${operand()().replaceAll("%", ".*").replaceAll("_", ".")}$`);
      return known((cell) => pattern.test(cell) !== isNot);
    }
    const signs = { "=": [0], "<>": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };
    const [wanted, right] = [signs[tokens[0]] ?? fail(), tokens.shift() && operand()];
    return known((cell, row) => {
      if (typeof cell !== typeof right(row)) throw new Error(`Type mismatch in: ${sql}`);
      return wanted.includes(cell < right(row) ? -1 : Number(cell > right(row)));
    });
  }

  const joined = (word, part, how) => () => {
    const parts = [part()];
    while (takes(word)) parts.push(part());
    return (row) => parts[how]((one) => one(row));
  };
  const either = joined("OR", joined("AND", test, "every"), "some");
  const whole = either();
  return tokens.length ? fail() : whole;
}
