import { expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";

const app = useApp();

test("a table's profile counts repeated rows, different values, and spellings of one value", async () => {
  const thread = app.thread();
  const towns = ["Évora", "EVORA", "Beja", "Faro", "Lagos", "Tavira", "Olhão", "Beja"];
  await thread.upload(
    "visits.csv",
    ["town,lon,lat", ...towns.map((town) => `${town},-8.5,37.5`)].join("\n"),
  );
  const { text } = await thread.call("list_sources", { table: "visits" });
  expect(text).toContain("1 row is an exact copy of another.");
  expect(text).toContain(
    "7 different values in all; only 6 differ apart from case, accents and spaces",
  );
});

async function profileOf(sql) {
  const thread = app.thread();
  const { text: preview } = await thread.call("query", { sql });
  const [{ text }, { text: overview }] = [
    await thread.call("list_sources", { table: "rows_1" }),
    await thread.call("list_sources"),
  ];
  return { thread, preview, text, overview };
}

test("the commonest values are counted, among thousands that occur once", async () => {
  const { text } =
    await profileOf(`SELECT CASE WHEN n % 1000 < 2 THEN 'O''Hare' WHEN n % 1000 = 7 THEN 'Beja'
    ELSE 'town ' || n END AS town, TIME '00:00' + INTERVAL (n % 8) HOUR AS opens FROM range(5000) t(n)`);
  // 5,000 rows, less 10 and 5 that share two names.
  expect(text).toMatch(/town VARCHAR: 'O''Hare', 'Beja', .*; 4,987 different values in all/);
  expect(text).toMatch(/opens TIME: .*; 8 different values in all/);
});

test("a division by zero is neither missing nor part of the range", async () => {
  const { preview, text } = await profileOf(
    "SELECT people / area AS density FROM (VALUES (10, 0), (5, 2), (0, 0), (NULL, 1)) t(people, area)",
  );
  expect(preview).toMatch(/\["inf"\]\n\[2.5\]\n\["-?nan"\]\n\[null\]/);
  expect(text).toContain("NULL in 1 row; NaN or infinite in 2 rows; 2.5 to 2.5");
});

test("words that differ in their vowel signs, and lists that differ, are not taken for the same", async () => {
  const { text } = await profileOf(`FROM (VALUES ('काम', [1, 2], [3]), ('काम', [1], [2, 3]),
    ('कम', [], []), ('कम', NULL, NULL), ('かき', [], []), ('かぎ', [], [])) t(word, a, b)`);
  expect(text).toContain("0 rows are exact copies");
  expect(text).not.toContain("differ apart");
});

test("a number is shown whole or not at all", async () => {
  const { preview, overview } = await profileOf(
    `SELECT 1.2345678901234567e-12 AS p, 0.1::FLOAT AS f, 1234567890123456.78 AS d,
      repeat('x', 74) || ' 1234567 more' AS remark`,
  );
  expect(overview).toContain("p=1.2345678901234567e-12");
  expect(preview).toContain(
    `[1.23456789012346e-12,0.1,"1234567890123456.78","${"x".repeat(74)} …"]`,
  );
});

test("a preview has a whole name over every cell, and names the columns that it left out", async () => {
  const name = (at) => `Estimate!!Total population!!SEX AND AGE!!Total population!!${at} years`;
  const cells = Array.from({ length: 16 }, (_, at) => `${at} AS "${name(at)}"`);
  const { preview } = await profileOf(`SELECT ${cells}`);
  const [header, row] = preview.split("\n").slice(-2).map(JSON.parse);
  expect(header).toEqual(row.map(name));
  expect(preview).toContain(`Columns not shown: ${name(row.length)}`);
});

test("a search of a table of years shows whose rows they are, and stays within cells", async () => {
  const years = Array.from({ length: 65 }, (_, at) => `123456.789 AS "${1960 + at}"`);
  const { thread } = await profileOf(
    `SELECT 'Ann' AS first, 'Lee' AS last, ${years} FROM range(30)`,
  );
  const search = async (pattern) =>
    (await thread.call("inspect_state", { key: "rows_1", pattern })).text;
  expect(await search("lee")).toContain(
    '30 rows with "lee"; the first 20 are\n{"first":"Ann","last":"Lee","1960":123456.789,',
  );
  expect(await search("Ann Lee")).toContain("0 rows with");
});
