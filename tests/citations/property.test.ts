import fc from "fast-check";
import { expect, test } from "vitest";
import { answer } from "../support/claims.ts";
import { pieces } from "../support/model-script.ts";
import { useScriptedApp } from "../support/scripted-app.ts";

const { app, model } = useScriptedApp();

const LOCALES = [
  "en",
  "en-IN",
  "pt",
  "pt-PT",
  "es",
  "fr",
  "de",
  "de-CH",
  "it",
  "nl",
  "pl",
  "ru",
  "ja",
];
const ROWS = 40;
const figures = fc.record({
  row: fc.nat(ROWS - 1),
  shape: fc.constantFrom(
    "count",
    "decimal",
    "share",
    "change",
    "compact",
    "kilometer",
    "mile",
    "hectare",
  ),
  digits: fc.integer({ min: 2, max: 4 }),
  /** How many units of its last digit an altered figure is off by. */
  shift: fc.constantFrom(2, 3, 7),
  isOutside: fc.boolean(),
});

const table = fc.sample(
  fc
    .record({
      people: fc.integer({ min: 1100, max: 90_000_000 }),
      before: fc.integer({ min: 1100, max: 90_000 }),
      after: fc.integer({ min: 1100, max: 90_000 }),
      length_m: fc.integer({ min: 2_000, max: 900_000 }).map((metres) => metres + 0.25),
      area_km2: fc.integer({ min: 20, max: 90_000 }).map((tenths) => tenths / 10),
    })
    .filter(({ before, after }) => Math.abs(after / before - 1) > 0.01),
  { seed: 3, numRuns: ROWS },
);

/** A query, its value by plain arithmetic, and how Intl writes it. */
function subject({ row, shape }, locale) {
  const { people, before, after, length_m, area_km2 } = table[row];
  const unit = {
    style: "unit",
    unit: shape,
    unitDisplay: /^(en|pt|es|fr|de)$/.test(locale) ? "long" : "short",
  };
  const compact =
    locale === "en-IN" ? {} : { notation: "compact", compactDisplay: row % 2 ? "long" : "short" };
  const converts = (column, value) =>
    locale === "en-IN" && shape !== "kilometer" ? ["people", people, {}] : [column, value, unit];
  return {
    count: ["people", people, {}],
    decimal: ["people / before", people / before, {}],
    share: ["before / (before + after)", before / (before + after), { style: "percent" }],
    change: ["after / before - 1", after / before - 1, { style: "percent", signDisplay: "always" }],
    compact: ["people", people, compact],
    kilometer: converts("length_m", length_m / 1000),
    mile: converts("length_m", length_m / 1609.344),
    hectare: converts("area_km2", area_km2 * 100),
  }[shape];
}

function cite(figure, locale, isAltered) {
  const [expression, value, options] = subject(figure, locale);
  const { digits, shift, row, isOutside } = figure;
  const step = 10 ** (Math.floor(Math.log10(Math.abs(value))) - digits + 1);
  const format = new Intl.NumberFormat(locale, {
    ...options,
    minimumSignificantDigits: digits,
    maximumSignificantDigits: digits,
  });
  let altered = Number(value.toPrecision(digits)) + Math.sign(value) * shift * step;
  // A last digit of 0 would be read as a coarser rounding.
  if (Math.round(altered / step) % 10 === 0) altered += Math.sign(value) * step;
  const shown = format.format(isAltered ? altered : value);
  const [, number, rest] = isOutside ? /^(.*\d)(.*)$/s.exec(shown) : [shown, shown, ""];
  return `{{${number} | ${expression} FROM sites WHERE site = ${row}}}${rest}`;
}

test("no altered figure is traced, and no sound one is flagged", async () => {
  const thread = app.thread();
  await thread.upload("sites.json", JSON.stringify(table.map((row, site) => ({ site, ...row }))));
  const messages = fc.sample(fc.array(figures, { minLength: 14, maxLength: 14 }), {
    seed: 11,
    numRuns: LOCALES.length,
  });
  for (const [index, message] of messages.entries()) {
    const locale = LOCALES[index];
    const isAltered = (at) => at % 4 === 3;
    const written = message.map((figure, at) => cite(figure, locale, isAltered(at)));
    model.script({ chunks: pieces(written.join("; "), 1 + (index % 7)) });
    const { activities, texts } = await answer(model, thread, "Nothing to add.");
    expect(texts[0]).not.toMatch(/[{}|]/);
    const [{ claims }] = activities("answer.grounding");
    expect(claims.map(({ reason }, at) => [written[at], reason])).toEqual(
      written.map((each, at) => [each, isAltered(at) ? "contradicted" : undefined]),
    );
  }
});
