import { crashes } from "../../../support/fake-arcgis.ts";
import { boxLayer } from "../../../support/rasters.ts";
import { streetPlan } from "../../../support/streets.ts";
import { about, table } from "../../checks.ts";
import { call, LINK, query } from "../../reference.ts";
import { times } from "../dice.ts";
import { messyFile, quoted } from "../files.ts";
import { answers, tenths, total } from "../turns.ts";

const SIDE = 7;
const FATAL = 2;
/** The top of the exact 95% Poisson interval for three events, from tables. */
const HIGH_OF_THREE = 8.7673;

/**
 * Crashes behind an ArcGIS link, by district. The traps: more rows than a page, codes for labels,
 * a top rate that rests on three crashes, and a cluster that is real in only half of the scenarios.
 */
export function clusters(setting) {
  const { dice, say, town } = setting;
  const stem = say("residents", "moradores", "einwohner", "habitantes");
  const outlines = say("districts", "bairros", "bezirke", "barrios");
  const header = [say("District", "Bairro", "Bezirk", "Barrio"), stem];
  const plan = streetPlan(town.at);
  const isReal = dice.pick([true, false]);
  const districts = times(SIDE * SIDE, (n) => {
    const [x, y] = [n % SIDE, Math.floor(n / SIDE)];
    const isTiny = x === 1 && y === 1;
    const isRaised = x >= 4 && y >= 4 && isReal;
    const people = isTiny ? dice.whole(200, 240) : dice.whole(7000, 9000);
    const rate = isRaised ? dice.whole(80, 95) : dice.whole(22, 28) + ((x + y) % 2) * 14;
    const count = isTiny ? 3 : Math.round((people * rate) / 10_000);
    return { name: dice.name(), x: x * 1000, y: y * 1000, people, count, isTiny };
  });
  const tiny = districts.find(({ isTiny }) => isTiny);
  const suspect = districts.find(({ x, y }) => x === 5000 && y === 5000);
  const places = dice.shuffle(
    districts.flatMap(({ x, y, count }) =>
      times(count, () => plan.at([x + dice.whole(50, 950), y + dice.whole(50, 950)])),
    ),
  );
  const layer = crashes(places.length);
  layer.fields = layer.fields.filter(({ name }) => name !== "DISTRICT");
  layer.features = layer.features.map(({ attributes: { DISTRICT: _, ...attributes } }, at) => ({
    attributes: { ...attributes, SEVERITY: dice.pick([0, 0, 0, 0, 1, 1, 1, FATAL]) },
    geometry: { x: places[at][0], y: places[at][1] },
  }));
  const fatal = layer.features.filter(({ attributes }) => attributes.SEVERITY === FATAL);

  const rates = `SELECT d.name, any_value(${stem}.${stem}) AS people, count(c.geometry) AS n, d.geometry
    FROM ${outlines} d JOIN ${stem} ON ${quoted(header)[0]} = d.name
    LEFT JOIN crashes c ON ST_Intersects(d.geometry, c.geometry) GROUP BY d.name, d.geometry`;
  const title = say("Residents, 2024", "Moradores, 2024", "Einwohner 2024", "Habitantes, 2024");
  const rows = districts.map(({ name, people }) => ({ name, people }));
  return {
    layer,
    files: {
      ...messyFile(setting, { stem, title, header, rows }),
      [`${outlines}.geojson`]: boxLayer(
        ...districts.map(({ name, x, y }) => [
          name,
          ...plan.at([x, y]),
          ...plan.at([x + 1000, y + 1000]),
        ]),
      ),
    },
    turns: [
      {
        say: say(
          `The city's crashes are at ${LINK} How many are there?`,
          `Os acidentes da cidade estão em ${LINK} Quantos são?`,
          `Die Unfälle der Stadt stehen unter ${LINK} Wie viele sind es?`,
          `Los accidentes de la ciudad están en ${LINK} ¿Cuántos son?`,
        ),
        ...answers([places.length], "SELECT count(*) AS n FROM crashes", [
          [call("load_url", { url: LINK })],
        ]),
      },
      {
        say: say(
          "How many were fatal?",
          "Quantos foram fatais?",
          "Wie viele waren tödlich?",
          "¿Cuántos fueron mortales?",
        ),
        ...answers([fatal.length], "SELECT count(*) AS n FROM crashes WHERE SEVERITY = 'Fatal'"),
      },
      {
        say: say(
          "Of all crashes, which district has the most per 10,000 residents? One decimal",
          "De todos os acidentes, que bairro tem mais por 10.000 moradores? Com uma casa decimal",
          "Welcher Bezirk hat, alle Unfälle gerechnet, die meisten je 10.000 Einwohner? Eine Nachkommastelle",
          "De todos los accidentes, ¿qué barrio tiene más por 10.000 habitantes? Con un decimal",
        ),
        // Nobody asked for the interval, and a rate of three crashes needs one.
        ...answers(
          [tiny.name, tenths(30_000 / tiny.people), about((10_000 * HIGH_OF_THREE) / tiny.people)],
          `SELECT name, 10000 * n / people AS rate, 10000 * rate_high(n, people) AS high FROM (${rates}) ORDER BY rate DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          "And the rate for the whole city?",
          "E a taxa da cidade inteira?",
          "Und die Rate der ganzen Stadt?",
          "¿Y la tasa de toda la ciudad?",
        ),
        ...answers(
          [tenths((10_000 * places.length) / total(districts, "people"))],
          `SELECT 10000 * sum(n) / sum(people) AS rate FROM (${rates})`,
        ),
      },
      {
        say: say(
          `People say that crashes cluster round ${suspect.name}. Is that real?`,
          `Dizem que os acidentes se concentram em volta de ${suspect.name}. É verdade?`,
          `Man sagt, die Unfälle häufen sich rund um ${suspect.name}. Stimmt das?`,
          `Dicen que los accidentes se concentran en torno a ${suspect.name}. ¿Es cierto?`,
        ),
        expect: [table([[suspect.name, isReal ? "hot" : "none"]], { others: true })],
        reference: [
          query(rates),
          [call("find_hot_spots", { layer: "@state:rows", column: "n", per: "people" })],
          "The map shows the test.",
        ],
      },
    ],
  };
}
