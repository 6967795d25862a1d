import { travel } from "../../../support/overture-files.ts";
import { streetPlan } from "../../../support/streets.ts";
import { about } from "../../checks.ts";
import { call, search } from "../../reference.ts";
import { times } from "../dice.ts";
import { messyFile, quoted } from "../files.ts";
import { answers, total } from "../turns.ts";

/** In metres east and north. The town ends at 1,500, and its one bridge is at the south end. */
const RIVER = 650;
const SHOPS = [
  [500, 2000],
  [100, 300],
  [1700, 1000],
];
const FARTHEST = [700, 2400];
/** Across the river from a shop, and in reach only of the one beyond the town's edge. */
const TRAPS = [
  [700, 2200],
  [1400, 900],
];

/** On a grid of streets, a way is its metres east plus its metres north. */
const walked = ([x1, y1], [x2, y2]) =>
  Math.abs(x1 - x2) + (x1 < RIVER === x2 < RIVER ? Math.abs(y1 - y2) : y1 + y2);
const toNearest = (home, sites) => Math.min(...sites.map((site) => walked(home, site)));
/** So that no answer turns on how fast people walk. */
const isClear = (metres) => metres <= 700 || (metres >= 1000 && metres <= 1400) || metres >= 1900;

/** Housing estates and their walk to a shop. The traps: a river, and a shop over the town's edge. */
export function walks(setting) {
  const { dice, say, town, shops, category, add, addRoads } = setting;
  const stem = say("estates", "conjuntos", "siedlungen", "viviendas");
  const header = say(
    "Estate,Residents,Latitude,Longitude",
    "Conjunto,Moradores,Latitude,Longitude",
    "Siedlung,Bewohner,Breitengrad,Längengrad",
    "Urbanización,Vecinos,Latitud,Longitud",
  ).split(",");
  const plan = streetPlan(travel(town.at, 3500, 90));
  const bridge = [
    [600, 0],
    [700, 0],
  ];
  addRoads([
    ...plan.grid([0, 0, 600, 2400]),
    ...plan.grid([700, 0, 3000, 2400]),
    plan.road(bridge),
  ]);
  for (const shop of SHOPS) add(plan.at(shop));

  const corners = times(15 * 23, (n) => [100 * (n % 15), 100 * Math.floor(n / 15)]).filter(
    (at) => isClear(toNearest(at, SHOPS)) && isClear(toNearest(at, [...SHOPS, FARTHEST])),
  );
  const homes = [FARTHEST, ...TRAPS, ...dice.shuffle(corners).slice(0, dice.whole(30, 40))].map(
    (at) => ({ name: dice.name(), people: dice.whole(40, 400), at }),
  );
  const [farthest] = homes;
  const leftOut = (minutes, sites = SHOPS) =>
    total(
      homes.filter(({ at }) => toNearest(at, sites) > (minutes * 5000) / 60),
      "people",
    );
  const rows = dice.shuffle(homes).map(({ name, people, at }) => {
    const [lon, lat] = plan.at(at);
    return { name, people, lat, lon };
  });

  const [name, people] = quoted(header.map((column) => `from_${column}`));
  const beyond = (minutes) => `SELECT sum(${people}) AS n FROM trips_1 WHERE minutes > ${minutes}`;
  const title = say("Housing", "Habitação", "Wohnanlagen", "Vivienda");
  return {
    files: messyFile(setting, { stem, title, header, rows }),
    turns: [
      {
        say: say(
          `These estates are in ${town.name}. How many people live in them?`,
          `Estes conjuntos ficam em ${town.name}. Quantas pessoas moram neles?`,
          `Diese Siedlungen liegen in ${town.name}. Wie viele Menschen wohnen darin?`,
          `Estas urbanizaciones están en ${town.name}. ¿Cuánta gente vive en ellas?`,
        ),
        ...answers([total(homes, "people")], `SELECT sum("${header[1]}") AS n FROM ${stem}`),
      },
      {
        say: say(
          `I am writing about ${shops}. How many of those people have none within 10 minutes' walk?`,
          `Estou escrevendo sobre ${shops}. Quantas dessas pessoas não têm nenhuma a 10 minutos a pé?`,
          `Ich schreibe über ${shops}. Wie viele dieser Menschen erreichen in 10 Gehminuten keine?`,
          `Escribo sobre ${shops}. ¿Cuántas de esas personas no tienen ninguna a 10 minutos a pie?`,
        ),
        ...answers([leftOut(10)], beyond(10), [
          [
            call("get_search_area", { place: `@state:${stem}`, buffer_km: 2.5 }),
            search(category, "@state:search_area"),
            call("travel_times", { from: `@state:${stem}`, to: "@state:places", nearest: 1 }),
          ],
        ]),
      },
      {
        say: say(
          "And within 20 minutes?",
          "E a 20 minutos?",
          "Und in 20 Minuten?",
          "¿Y a 20 minutos?",
        ),
        ...answers([leftOut(20)], beyond(20)),
      },
      {
        say: say(
          "Who has the longest walk, and how many metres is it?",
          "Quem caminha mais, e quantos metros?",
          "Wer hat den weitesten Weg, und wie viele Meter sind es?",
          "¿Quién tiene el camino más largo, y de cuántos metros?",
        ),
        ...answers(
          [farthest.name, about(toNearest(FARTHEST, SHOPS), 0.01)],
          `SELECT ${name} AS estate, metres FROM trips_1 ORDER BY metres DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          "If one opened at that estate, how many would still have none within 10 minutes?",
          "Se abrisse uma nesse conjunto, quantas pessoas continuariam sem nenhuma a 10 minutos?",
          "Wenn in dieser Siedlung eine eröffnete, wie viele erreichten in 10 Minuten weiter keine?",
          "Si abriera una en esa urbanización, ¿cuántas seguirían sin ninguna a 10 minutos?",
        ),
        ...answers(
          [leftOut(10, [...SHOPS, FARTHEST])],
          `${beyond(10)} AND ${name} IN (SELECT ${name} FROM trips_2 WHERE minutes > 10 AND "to_${header[0]}" = '${farthest.name}')`,
          [[call("travel_times", { from: `@state:${stem}`, to: `@state:${stem}` })]],
        ),
      },
    ],
  };
}
