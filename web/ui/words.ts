/** Endings that name a unit. `min` is left alone: it is as often a minimum. */
const UNITS = new Map(
  Object.entries({
    m: "m",
    km: "km",
    mi: "miles",
    ft: "ft",
    ha: "ha",
    m2: "m²",
    km2: "km²",
    sqkm: "km²",
    pct: "%",
    percent: "%",
    usd: "US$",
    eur: "€",
  }),
);
const WORDS = new Map(
  Object.entries({
    pop: "population",
    avg: "average",
    num: "number of",
    pct: "percentage",
    gdp: "GDP",
    ndvi: "NDVI",
    km2: "km²",
    sqkm: "km²",
    m2: "m²",
  }),
);

/** A column's name for a reader: `evictions_per_1000` as "Evictions per 1,000". Prose stays as it is. */
export function inWords(name: string): string {
  const words = name
    .replace(/^[a-z]+([A-Z][a-z]+)+$/, (camel) => camel.replace(/[A-Z]/g, "_$&").toLowerCase())
    .split(/[_\s]+/)
    .filter(Boolean);
  const isRate = (at: number) => words[at - 1]?.toLowerCase() === "per";
  const last = words.length - 1;
  const said = words.map((word, at) => {
    const lower = word.toLowerCase();
    const [, digits, thousands] = (isRate(at) && lower.match(/^(\d+)(k?)$/)) || [];
    if (digits) return (Number(digits) * (thousands ? 1000 : 1)).toLocaleString("en-US");
    const unit = at > 0 && at === last && !isRate(at) && !/\s/.test(name) && UNITS.get(lower);
    return unit ? `(${unit})` : (WORDS.get(lower) ?? word);
  });
  const text = said.join(" ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** An upload is titled by its file: `flood_zones.zip` as "Flood zones". Other titles stay as they are. */
export function asHeading(title: string): string {
  return title.replace(/^(\S+)\.[a-z]{3,8}(?= |$)/, (_file, stem) =>
    inWords(stem.replaceAll("-", "_")),
  );
}
