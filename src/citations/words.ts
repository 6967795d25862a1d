/** Scale words, units and months are `Intl`'s. Where two languages share a word, the first has it. */
const LANGUAGES = "en en-GB pt pt-PT es fr de it nl pl ru zh ja ko".split(" ");

export interface Unit {
  dimension: string;
  /** In metres, square metres, seconds or wholes. */
  size: number;
}

const UNITS: [name: string, dimension: string, size: number, symbols: string][] = [
  ["percent", "share", 0.01, "%,pp,percentage points,percentage point"],
  ["kilometer", "length", 1000, "km,км"],
  ["meter", "length", 1, "m,м"],
  ["centimeter", "length", 0.01, "cm"],
  ["millimeter", "length", 0.001, "mm"],
  ["mile", "length", 1609.344, "mi,ми"],
  ["foot", "length", 0.3048, "ft"],
  ["hectare", "area", 1e4, "ha,га"],
  ["acre", "area", 4046.8564224, "acres"],
  ["minute", "time", 60, "mins"],
  ["hour", "time", 3600, "hrs"],
];

const SQUARES =
  "#²|#2|#^2|square #|sq #|sq. #|sq#|# quadrados|# cuadrados|# carrés|# quadrati|quadrat#|vierkante #";

/** What each language writes beside an amount, for amounts that cover its plural forms. */
function spellings(options: Intl.NumberFormatOptions, part: string, scales = [1]) {
  return LANGUAGES.flatMap((language) => {
    const format = new Intl.NumberFormat(language, options);
    return scales.flatMap((scale) =>
      [1, 1.5, 2, 5].flatMap((amount) => {
        const parts = format.formatToParts(amount * scale);
        const of = (wanted: string) => parts.flatMap((p) => (p.type === wanted ? p.value : []));
        const word = of(part).join(" ").replace(/\s/g, " ").replace(/\.$/, "");
        const shown = Number([of("integer").join(""), ...of("fraction")].join("."));
        return word
          ? [[word, 10 ** Math.round(Math.log10((amount * scale) / shown))] as const]
          : [];
      }),
    );
  });
}

/** Asking `Intl` takes a while, so each list is made when it is first needed. */
function firstOfEach<Item>(
  list: () => (readonly [string, Item])[],
): (word: string) => Item | undefined {
  let known: Map<string, Item> | undefined;
  return (word) => {
    known ??= new Map(list().toReversed());
    return known.get(word);
  };
}

/** By exact spelling, since "M" is a million and "m" a metre. */
export const scaleOf = firstOfEach(() =>
  (["long", "short"] as const)
    .flatMap((compactDisplay) =>
      spellings(
        { notation: "compact", compactDisplay },
        "compact",
        [1e3, 1e4, 1e6, 1e8, 1e9, 1e12],
      ),
    )
    .filter(([word]) => word !== "m"),
);

/** By spelling in lower case. */
export const unitOf = firstOfEach<Unit>(() =>
  UNITS.flatMap(([unit, dimension, size, symbols]) => {
    const written = spellings({ style: "unit", unit, unitDisplay: "long" }, "unit");
    const words = new Set([...symbols.split(","), ...written.map(([w]) => w.toLowerCase())]);
    const area = { dimension: "area", size: size ** 2 };
    const squares = dimension === "length" ? SQUARES.split("|") : [];
    return [...words].flatMap((word) => [
      [word, { dimension, size }] as const,
      ...squares.map((square) => [square.replace("#", word), area] as const),
    ]);
  }),
);

/** The month, from 1, that a word in lower case names. */
export const monthOf = firstOfEach(() =>
  LANGUAGES.flatMap((language) =>
    (["long", "short"] as const).flatMap((month) =>
      [undefined, "numeric" as const].flatMap((day) => {
        const format = new Intl.DateTimeFormat(language, { month, day, timeZone: "UTC" });
        return Array.from({ length: 12 }, (_, index) => {
          const name = format.formatToParts(Date.UTC(2020, index)).find((p) => p.type === "month");
          return [name?.value.toLowerCase().replace(".", "") ?? "", index + 1] as const;
        });
      }),
    ),
  ),
);

/** The words of a column's name. A rate has none that count, as its name is that of its base. */
function wordsOfName(name = ""): string[] {
  const words: string[] = name.toLowerCase().match(/[\p{L}\p{N}%]+|\//gu) ?? [];
  return words.some((word) => /^(per|por|pro|par|je|\/)$/.test(word)) ? [] : words;
}

/** The unit that ends a name such as `area_ha` or `Distance (km)`. */
export function unitOfName(name?: string): Unit | undefined {
  const words = wordsOfName(name);
  return unitOf(words.slice(-2).join(" ")) ?? unitOf(words.at(-1) ?? "");
}

export function namesPercent(name = ""): boolean {
  return /pct|percent/i.test(name);
}

/** Only those that mean one thing in every language: "mil" and "m" do not. */
const NAMED_SCALES: [words: RegExp, scale: number][] = [
  [/^(thousands?|tausend|tsd)$/, 1e3],
  [/^(millions?|millionen|millones|milhões|mio|mln)$/, 1e6],
  [/^(billions?|milliarden|mrd|bn)$/, 1e9],
];

/** What one stands for in a column such as `gdp_mio_eur` or `People (thousands)`. */
export function scaleOfName(name?: string): number | undefined {
  const words = wordsOfName(name);
  return NAMED_SCALES.find(([pattern]) => words.some((word) => pattern.test(word)))?.[1];
}
