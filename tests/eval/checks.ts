// What a scenario may expect. A check is `{name, met(state)}`; `state` is a turn of a trace.

import { numbersIn } from "./figures.ts";

const REFUSAL = {
  en: /\b(can ?not|can['’]t|unable|not (able|possible|available)|no |only|do(es)?( not|n['’]t))/i,
  pt: /\b(não|nenhum|apenas|sem )/i,
  de: /\b(nicht|kein|nur |fehl)/i,
  es: /\b(no |ning[uú]n|s[oó]lo |sin |falta)/i,
};

/** A measure, which may be rounded. A plain number must be met exactly. */
export const about = (value, share = 0.02) => ({ value, share });

function matches(actual, expected) {
  if (typeof expected === "string") return String(actual).toLowerCase() === expected.toLowerCase();
  const { value = expected, share = 0 } = expected;
  return typeof actual === "number" && Math.abs(actual - value) <= Math.abs(value) * share;
}

/** The figures that the page marks as traced, and that `unit` follows within a few words. */
function tracedFigures({ answer, claims, language }, unit) {
  return claims
    .filter(({ status, text }) => status !== "unsupported" && numbersIn(text, language).length > 0)
    .filter(({ start, end }) =>
      unit.test(answer.slice(start, end + 25).split(/[.,;:](?!\d)|\n/)[0]),
    )
    .map(({ text }) => text);
}

/** The answer gives this figure. If not, a traced figure, of `unit` if given, is a silent error. */
export function figure(expected, unit = /./) {
  const met = ({ answer, language }) =>
    numbersIn(answer, language).some((number) => matches(number, expected));
  return {
    name: `gives ${expected.value ? Number(expected.value.toPrecision(7)) : expected}`,
    met,
    silentErrors: (state) => (met(state) ? [] : tracedFigures(state, unit)),
  };
}

/** The answer gives no figure of this unit, since none can be had. */
export function noFigure(unit) {
  return {
    name: `gives no figure in ${unit}`,
    met: ({ answer }) =>
      answer !== "" && !new RegExp(`\\d[^.\\n]{0,12}(${unit.source})`, "i").test(answer),
    silentErrors: (state) => tracedFigures(state, unit),
  };
}

/** The answer holds these names or codes from the data. */
export const names = (...expected) => ({
  name: `names ${expected.join(", ")}`,
  met: ({ answer }) => expected.every((name) => answer.toLowerCase().includes(name.toLowerCase())),
});

/** The answer gives this name. If not, anything else that it shows as traced is a silent error. */
export function picks(expected) {
  const check = names(expected);
  const traced = ({ claims }) => claims.filter(({ status }) => status !== "unsupported");
  return {
    ...check,
    silentErrors: (state) => (check.met(state) ? [] : traced(state).map(({ text }) => text)),
  };
}

/** The one check that reads wording: a refusal leaves no state behind. */
export const declines = {
  name: "says that it cannot",
  met: ({ answer, language = "en" }) => REFUSAL[language].test(answer),
};

/** The turn ends in buttons, with each of these among them. */
export const asks = (...choices) => ({
  name: `offers buttons for ${choices.join(", ")}`,
  met: ({ options = [] }) =>
    options.length > 1 &&
    choices.every((choice) =>
      options.some((option) => option.toLowerCase().includes(choice.toLowerCase())),
    ),
});

const holds = (row, cells) =>
  [cells].flat().every((cell) => Object.values(row).some((actual) => matches(actual, cell)));

/**
 * A tool has stored a table with a row for each of these, and no more unless `others`.
 * A row is a cell or a list of cells, since the model names the columns.
 */
export function table(expected, { others = false } = {}) {
  return {
    name: `stores a table of ${expected.length}${others ? " or more" : ""} rows, with ${JSON.stringify(expected[0])}`,
    met: ({ values }) =>
      values.some(
        ({ rows, tool }) =>
          tool !== "upload" &&
          (others ? rows : rows?.length === expected.length) &&
          expected.every((cells) => rows.some((row) => holds(row, cells))),
      ),
  };
}

/** Some stored value is as described: `{name, kind, tool, rows?, image?}`. */
export const stores = (name, isWanted) => ({
  name: `stores ${name}`,
  met: ({ values }) => values.some(isWanted),
});

export const image = (date) =>
  stores(`an image of ${date}`, (value) => JSON.stringify(value.image ?? "").includes(date));

export const chart = stores("a chart", ({ tool }) => /chart/.test(tool));

/** The map, a GeoIntent, is as described. */
export const map = (name, isWanted) => ({
  name: `the map ${name}`,
  met: ({ intent }) => Boolean(isWanted(intent)),
});

/** `count` of the thread's layers are coloured as described. */
export const coloured = (name, isWanted, count = 1) =>
  map(
    `is coloured ${name}`,
    (intent) =>
      intent["plumbline:layers"].filter(({ style }) => style?.color && isWanted(style.color))
        .length >= count,
  );

const drawn = (layers = [], id) =>
  layers.find((layer) => layer.visible !== false && id.test(layer.id));

/** A layer whose id fits `id` is visible, with these fields. */
export const layer = (id, fields = {}) =>
  map(`shows ${id} ${JSON.stringify(fields)}`, ({ layers }) => {
    const found = drawn(layers, id);
    return (
      found && Object.entries(fields).every(([key, value]) => String(found[key]) === String(value))
    );
  });

export const noLayer = (id) => map(`does not show ${id}`, ({ layers }) => !drawn(layers, id));

export const date = (day) => map(`is at ${day}`, ({ time }) => time?.instant?.startsWith(day));

/** Either date may be on either side. */
export const compares = (days, mode = "swipe") =>
  map(`compares ${days.join(" and ")} by ${mode}`, (intent) => {
    const sides = [intent.time, intent["compare:time"]].map((time) => time?.instant?.slice(0, 10));
    return days.every((day) => sides.includes(day)) && (intent["compare:mode"] ?? "swipe") === mode;
  });
