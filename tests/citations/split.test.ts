import fc from "fast-check";
import { expect, test } from "vitest";
import { CitationSplitter, splitCitations } from "../../src/citations/split.ts";

const CASES = [
  ["Has {{141 | count(*) FROM t}} cafes.", "Has 141 cafes.", ["141", "count(*) FROM t"]],
  ["| a | {{5 \\| a \\|\\| b FROM t}} |", "| a | 5 |", ["5", "a || b FROM t"]],
  ["Widen to {{1 km}}?", "Widen to 1 km?", ["1 km", undefined]],
  ["{{2 | n FROM t WHERE a = 'x}}|y'}}!", "2!", ["2", "n FROM t WHERE a = 'x}}|y'"]],
  ["{{2 | {'a': {'b': n}}.a.b FROM t}}.", "2.", ["2", "{'a': {'b': n}}.a.b FROM t"]],
  [
    "{{2 | n FROM t WHERE a = 'O'Hare'}}, it's so",
    "2, it's so",
    ["2", "n FROM t WHERE a = 'O'Hare'"],
  ],
  ["{{2 | n\nFROM t} cafes", "2 cafes", ["2", "n\nFROM t"]],
  ["{{{2 | n FROM t}}} cafes", "2 cafes", ["2", "n FROM t"]],
  ["Use `{{a | b}}` or {x}, {", "Use `{{a | b}}` or {x}, {"],
  ["```js\n{{a | b}}\n```\n{{3 | n}}", "```js\n{{a | b}}\n```\n3", ["3", "n"]],
  ["A lone ` and {{3 | n}}\n", "A lone ` and 3\n", ["3", "n"]],
  ["Has {{141 | count(*) FR", "Has 141", ["141", "count(*) FR", "cut"]],
  ["Has {{14", "Has 14", ["14", undefined, "cut"]],
  ["{{1 | n FROM t\n\nNext {{2 | m}}", "1\n\nNext 2", ["1", "n FROM t", "cut"], ["2", "m"]],
];

test.each(CASES)("%j", (written, shown, ...cited) => {
  const split = splitCitations(written);
  expect(split.shown).toBe(shown);
  expect(
    split.citations.map(({ start, end, query, isCutOff }) => [
      shown.slice(start, end),
      query,
      ...(isCutOff ? ["cut"] : []),
    ]),
  ).toEqual(cited);
});

test("the result is the same however the chunks fall", () => {
  const piece = fc.constantFrom(...CASES.map(([written]) => written), ..."{}`|'\\\n 1", "```");
  const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), sizes, (pieces, lengths) => {
      const written = pieces.join("");
      const splitter = new CitationSplitter();
      let shown = "";
      for (let at = 0, turn = 0; at < written.length; turn++) {
        const length = lengths[turn % lengths.length];
        shown += splitter.push(written.slice(at, at + length));
        at += length;
      }
      shown += splitter.push("", true);
      const whole = splitCitations(written);
      expect([shown, splitter.citations]).toEqual([whole.shown, whole.citations]);
    }),
    { seed: 17, numRuns: 2000 },
  );
});
