/** It stands for the real limit, so that every list has several pages. */
const PAGE = 4;

/** `[three letters, two, name, region, population by year]`. */
const COUNTRIES = [
  ["WLD", "1W", "World", "Aggregates", { 2023: 8.06e9, 2024: 8.14e9 }],
  ["HIC", "XD", "High income", "Aggregates", { 2023: 1.4e9, 2024: 1.41e9 }],
  ["ERI", "ER", "Eritrea", "Sub-Saharan Africa ", { 2011: 3.2e6 }],
  ["KEN", "KE", "Kenya", "Sub-Saharan Africa ", { 2023: 55.3e6, 2024: 56.4e6 }],
  ["KOR", "KR", "Korea, Rep.", "East Asia & Pacific", { 2023: 51.7e6, 2024: 51.8e6 }],
  ["NAM", "NA", "Namibia", "Sub-Saharan Africa ", { 2023: 2.96e6, 2024: 3.03e6 }],
  ["TUV", "TV", "Tuvalu", "East Asia & Pacific", { 2023: 9800, 2024: 9600 }],
  ["XKX", "XK", "Kosovo", "Europe & Central Asia", { 2023: 1.68e6, 2024: 1.53e6 }],
];
const YEARS = [2025, 2024, 2023, 2011];

/** `[name, its figure for a population]`. */
const INDICATORS = {
  "SP.POP.TOTL": ["Population, total", (people) => people],
  "SH.MED.BEDS.ZS": ["Hospital beds (per 1,000 people)", (people) => String(people).length / 2],
};

export function worldBank({ pathname, searchParams: query }) {
  if (!pathname.startsWith("/v2/")) return undefined;
  const paged = (rows) => {
    const page = Number(query.get("page") ?? 1);
    const head = { page, pages: String(Math.ceil(rows.length / PAGE)), lastupdated: "2026-07-01" };
    return Response.json([head, rows.length ? rows.slice((page - 1) * PAGE, page * PAGE) : null]);
  };
  if (pathname === "/v2/indicator")
    return paged(Object.entries(INDICATORS).map(([id, [name]]) => ({ id, name })));
  if (pathname === "/v2/country") {
    const regionOf = (value) => ({ id: value === "Aggregates" ? "NA" : "REG", value });
    return paged(
      COUNTRIES.map(([id, iso2Code, name, region]) => ({
        id,
        iso2Code,
        name,
        region: regionOf(region),
      })),
    );
  }
  const id = pathname.split("/").at(-1);
  if (!INDICATORS[id]) {
    const message = [
      { id: "120", key: "Invalid value", value: "The provided parameter value is not valid" },
    ];
    return Response.json([{ message }]);
  }
  const [value, figureOf] = INDICATORS[id];
  const asked = Number(query.get("date"));
  return paged(
    COUNTRIES.flatMap(([three, two, name, , people]) => {
      // A year outside the data gives every year.
      const dated = YEARS.includes(asked) ? [asked] : YEARS;
      return (query.has("mrnev") ? [YEARS.find((year) => people[year])] : dated).map((year) => ({
        indicator: { id, value },
        country: { id: two, value: name },
        countryiso3code: three === "HIC" ? "" : three,
        date: String(year),
        value: people[year] ? figureOf(people[year]) : null,
        obs_status: "",
      }));
    }),
  );
}
