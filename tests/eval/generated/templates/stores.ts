import { travel } from "../../../support/overture-files.ts";
import { about } from "../../checks.ts";
import { call, search } from "../../reference.ts";
import { times } from "../dice.ts";
import { messyFile, quoted } from "../files.ts";
import { metersBetween } from "../towns.ts";
import { answers, highest } from "../turns.ts";

const REACH = 400;

/** A chain's stores and their rivals. The traps: closed stores, and rivals that two stores share. */
export function stores(setting) {
  const { dice, say, town, shops, category, add, around } = setting;
  const stem = say("stores", "lojas", "filialen", "tiendas");
  const header = say(
    "Store,Status,Latitude,Longitude",
    "Loja,Situação,Latitude,Longitude",
    "Filiale,Status,Breitengrad,Längengrad",
    "Tienda,Estado,Latitud,Longitud",
  ).split(",");
  const [open, closed] = say(
    "open,closed",
    "aberta,fechada",
    "geöffnet,geschlossen",
    "abierta,cerrada",
  ).split(",");
  // Sites on a grid, too far apart to share a rival. The stores of one site share all of its rivals.
  const sites = times(dice.whole(20, 24), (n) =>
    travel(travel(town.at, 1800 * (n % 5), 90), 1800 * Math.floor(n / 5) + 1500, 0),
  );
  const all = dice.shuffle(sites).flatMap((site, n) => {
    const isClosed = n >= 17;
    const rivals = n === 0 ? dice.whole(13, 16) : n < 14 || isClosed ? dice.whole(1, 5) : 0;
    times(rivals, () => add(around(site, dice.whole(120, 280))));
    add(around(site, dice.whole(520, 700)));
    const count = n > 0 && n < 6 ? 2 : 1;
    return times(count, (at) => ({
      name: dice.name(),
      isClosed,
      rivals,
      isSecond: at > 0,
      at: around(site, 20 + at * 50),
    }));
  });
  const trading = all.filter(({ isClosed }) => !isClosed);
  const [pressed] = all;
  const farthest = highest(trading, ({ at }) => metersBetween(at, pressed.at));
  const rivals = trading
    .filter(({ isSecond }) => !isSecond)
    .reduce((sum, store) => sum + store.rivals, 0);
  const rows = [...dice.shuffle(trading), ...all.filter(({ isClosed }) => isClosed)].map(
    ({ name, isClosed, at }) => ({
      name,
      status: isClosed ? closed : open,
      lat: at[1],
      lon: at[0],
    }),
  );

  const [store, status] = quoted(header);
  const ours = `(FROM ${stem} WHERE ${status} = '${open}')`;
  const pairs = `FROM ${ours} s JOIN places_1 p ON within_m(s.geometry, p.geometry, ${REACH})`;
  const title = say("Our network", "A nossa rede", "Unser Filialnetz", "Nuestra red");
  return {
    files: messyFile(setting, { stem, title, header, rows }),
    turns: [
      {
        say: say(
          "These are our stores. From here on, only those still trading count. How many is that?|Ignore the stores that we have shut, now and later. How many are left?",
          "Estas são as nossas lojas. Daqui em diante só contam as que ainda funcionam. Quantas são?|Ignore as lojas que encerramos, agora e depois. Quantas restam?",
          "Das sind unsere Filialen. Ab jetzt zählen nur die, die noch in Betrieb sind. Wie viele sind das?|Lass aufgegebene Filialen weg, auch später. Wie viele bleiben?",
          "Estas son nuestras tiendas. Desde ahora solo cuentan las que siguen funcionando. ¿Cuántas son?|Ignora las tiendas que ya cerramos, ahora y después. ¿Cuántas quedan?",
        ),
        ...answers([trading.length], `SELECT count(*) AS n FROM ${ours}`),
      },
      {
        say: say(
          `Our rivals are ${shops}. How many lie within ${REACH} m of any of our stores?`,
          `As nossas concorrentes são as ${shops}. Quantas ficam a menos de ${REACH} m de alguma loja nossa?`,
          `Unsere Konkurrenz sind ${shops}. Wie viele liegen höchstens ${REACH} m von irgendeiner unserer Filialen entfernt?`,
          `Nuestra competencia son las ${shops}. ¿Cuántas están a menos de ${REACH} m de alguna tienda nuestra?`,
        ),
        ...answers([rivals], `SELECT count(DISTINCT p.name) AS n ${pairs}`, [
          [
            call("get_search_area", { place: `@state:${stem}`, buffer_km: 0.5 }),
            search(category, "@state:search_area"),
          ],
        ]),
      },
      {
        say: say(
          "How many of our stores have at least one rival that close?",
          "Quantas lojas nossas têm pelo menos uma concorrente a essa distância?",
          "Wie viele unserer Filialen haben mindestens einen Konkurrenten so nah?",
          "¿Cuántas tiendas nuestras tienen al menos un competidor así de cerca?",
        ),
        ...answers(
          [trading.filter((each) => each.rivals > 0).length],
          `SELECT count(DISTINCT s.${store}) AS n ${pairs}`,
        ),
      },
      {
        say: say(
          "Which has the most, and how many?",
          "Qual tem mais, e quantas?",
          "Welche hat die meisten, und wie viele?",
          "¿Cuál tiene más, y cuántos?",
        ),
        ...answers(
          [pressed.name, pressed.rivals],
          `SELECT s.${store} AS store, count(*) AS n ${pairs} GROUP BY 1 ORDER BY 2 DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          "How many metres is it from that one to the farthest of our stores?",
          "Quantos metros vão dessa até a nossa loja mais distante?",
          "Wie viele Meter sind es von dieser bis zu unserer entferntesten Filiale?",
          "¿Cuántos metros hay de esa a nuestra tienda más lejana?",
        ),
        ...answers(
          [about(metersBetween(farthest.at, pressed.at), 0.01)],
          `SELECT max(distance_m(a.geometry, b.geometry)) AS meters FROM ${ours} a, ${ours} b WHERE a.${store} = '${pressed.name}'`,
        ),
      },
    ],
  };
}
