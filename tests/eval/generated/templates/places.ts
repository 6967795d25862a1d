// Questions about a town's places.
import { about } from "../../checks.ts";
import { around as buffer, find, search } from "../../reference.ts";
import { times } from "../dice.ts";
import { answers } from "../turns.ts";

const COUNT = (table) => `SELECT count(*) AS n FROM ${table}`;

export function nearby({ dice, say, town, landmark, shops, category, add, around }) {
  const [near, far] = dice.pick([
    [300, 800],
    [400, 1500],
    [500, 2000],
  ]);
  // None stands so near a circle that the Earth's shape matters.
  const ring = (from, to, count) =>
    times(count, () => add(around(landmark.at, dice.whole(from + 40, to - 40)))).length;
  const inner = ring(20, near, dice.whole(13, 19));
  const outer = ring(near, far, dice.whole(8, 30));
  ring(far, far + 300, 6);
  const spot = `${landmark.name}, ${town.name}`;
  return {
    turns: [
      {
        say: say(
          `How many ${shops} are within ${far} m of ${spot}?|Count the ${shops} in a ${far} metre radius round ${spot}`,
          `Quantas ${shops} há a menos de ${far} m da ${spot}?|Conte as ${shops} num raio de ${far} metros da ${spot}`,
          `Wie viele ${shops} liegen im Umkreis von ${far} m um den ${spot}?|Zähl die ${shops}, die höchstens ${far} Meter vom ${spot} entfernt sind`,
          `¿Cuántas ${shops} hay a menos de ${far} m de la ${spot}?|Cuenta las ${shops} en un radio de ${far} metros de la ${spot}`,
        ),
        ...answers([inner + outer], COUNT("places_1"), [
          [find(landmark.name, town.name), ...buffer(far / 1000, category)],
        ]),
      },
      {
        say: say(
          `And within ${near} m?|Make it ${near} metres`,
          `E a menos de ${near} m?|Reduza para ${near} metros`,
          `Und innerhalb von ${near} m?|Nimm stattdessen ${near} Meter`,
          `¿Y a menos de ${near} m?|Déjalo en ${near} metros`,
        ),
        ...answers([inner], COUNT("places_2"), [buffer(near / 1000, category)]),
      },
    ],
  };
}

export function nearest({ dice, say, town, landmark, shops, category, add, around }) {
  const meters = dice.whole(110, 900);
  const { name } = add(around(landmark.at, meters));
  times(12, () => add(around(landmark.at, meters + dice.whole(60, 1500))));
  const spot = `${landmark.name}, ${town.name}`;
  return {
    turns: [
      {
        say: say(
          `Of the ${shops}, which is nearest to ${spot}, and how many metres away?|I am at ${spot}. Name the closest of the ${shops}, with its distance in metres`,
          `Qual das ${shops} fica mais perto da ${spot}, e a quantos metros?|Estou na ${spot}. Diga a mais próxima das ${shops} e a distância em metros`,
          `Welche der ${shops} liegt dem ${spot} am nächsten, und wie viele Meter sind es?|Ich stehe am ${spot}. Nenn mir die nächste der ${shops} und die Entfernung in Metern`,
          `¿Cuál de las ${shops} queda más cerca de la ${spot}, y a cuántos metros?|Estoy en la ${spot}. Dime la más cercana de las ${shops} y su distancia en metros`,
        ),
        ...answers(
          [name, about(meters)],
          "SELECT p.name, distance_m(p.geometry, c.geometry) AS meters FROM places_1 p, place_1 c ORDER BY 2 LIMIT 1",
          [[find(landmark.name, town.name), ...buffer(1, category)]],
        ),
      },
    ],
  };
}

export function inTown({ dice, say, town, shops, category, add, around }) {
  const brand = dice.name();
  const scatter = (count, from, to, options) =>
    times(count, () => add(around(town.at, dice.whole(from, to)), options)).length;
  const branded = scatter(dice.whole(13, 18), 100, 4800, { brand });
  const others = scatter(dice.whole(19, 40), 100, 4800);
  // Past the boundary's corners.
  scatter(5, 7300, 8500, { brand });
  return {
    turns: [
      {
        say: say(
          `How many ${shops} does ${town.name} have?|Number of ${shops} within the limits of ${town.name}, please`,
          `Quantas ${shops} existem em ${town.name}?|Preciso do número de ${shops} na cidade de ${town.name}`,
          `Wie viele ${shops} gibt es in ${town.name}?|Ich brauche die Zahl der ${shops} im Stadtgebiet von ${town.name}`,
          `¿Cuántas ${shops} hay en ${town.name}?|Necesito el número de ${shops} de la ciudad de ${town.name}`,
        ),
        clarify: say("The town itself", "A cidade", "Die Stadt selbst", "La ciudad"),
        ...answers([branded + others], COUNT("places_1"), [
          [find(`${town.name}, ${town.country}`), search(category, "@state:place")],
        ]),
      },
      {
        say: say(
          `How many are left without the ${brand} chain?|And leaving out the brand ${brand}?`,
          `Quantas sobram sem a rede ${brand}?|E tirando a marca ${brand}?`,
          `Wie viele bleiben ohne die Kette ${brand}?|Und ohne die Marke ${brand}?`,
          `¿Cuántas quedan sin la cadena ${brand}?|¿Y quitando la marca ${brand}?`,
        ),
        ...answers([others], COUNT(`places_1 WHERE brand IS DISTINCT FROM '${brand}'`)),
      },
    ],
  };
}
