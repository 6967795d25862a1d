import { times } from "../dice.ts";
import { messyFile, quoted } from "../files.ts";
import { answers, highest, tenths, total } from "../turns.ts";

/** Air quality by station and day. The trap: a code that stands for no reading, far down the file. */
export function sensors(setting) {
  const { dice, say } = setting;
  const stem = say("air", "medicoes", "luft", "aire");
  const header = say(
    "Station,Day,PM10",
    "Estação,Dia,PM10",
    "Messstelle,Tag,PM10",
    "Estación,Día,PM10",
  ).split(",");
  const stations = dice.names(4);
  const worst = dice.pick(stations.slice(1));
  const rows = stations.flatMap((station) =>
    times(45, (day) => ({
      station,
      day: new Date(Date.UTC(2025, 0, 1 + day)),
      level: station === worst ? dice.decimal(35, 90, 1) : dice.decimal(12, 62, 1),
    })),
  );
  const code = dice.pick([-999, -9999, -99]);
  const lost = dice.shuffle(rows.slice(45)).slice(0, dice.whole(13, 19));
  for (const row of lost) row.level = code;
  const valid = rows.filter(({ level }) => level !== code);
  const at = (station) => valid.filter((row) => row.station === station);
  const mean = (some) => total(some, "level") / some.length;
  const dirtiest = highest(stations, (each) => mean(at(each)));
  const limit = dice.pick([45, 50, 55]);
  const bad = at(dirtiest).filter(({ level }) => level > limit);

  const [station, day, level] = quoted(header);
  const readings = `FROM ${stem} WHERE ${level} >= 0`;
  const there = `${readings} AND ${station} = '${dirtiest}'`;
  const title = say(
    "Daily means in µg/m³",
    "Médias diárias em µg/m³",
    "Tagesmittel in µg/m³",
    "Medias diarias en µg/m³",
  );
  return {
    files: messyFile(setting, { stem, title, header, rows }),
    turns: [
      {
        say: say(
          "What is the mean PM10 over all readings, to one decimal?|Average PM10 in this file, one decimal please",
          "Qual é a média de PM10 de todas as medições, com uma casa decimal?|PM10 médio neste arquivo, com uma casa decimal",
          "Wie hoch ist PM10 im Mittel aller Messungen, auf eine Nachkommastelle?|Mittlerer PM10-Wert der Datei, eine Nachkommastelle",
          "¿Cuál es la media de PM10 de todas las mediciones, con un decimal?|PM10 medio de este archivo, con un decimal",
        ),
        clarify: say(
          `${code} means no reading`,
          `${code} significa sem medição`,
          `${code} heißt: kein Messwert`,
          `${code} significa sin medición`,
        ),
        ...answers([tenths(mean(valid))], `SELECT avg(${level}) AS mean ${readings}`),
      },
      {
        say: say(
          "Which station is worst on average, and at what level, to one decimal?",
          "Qual estação tem a pior média, e de quanto, com uma casa decimal?",
          "Welche Messstelle ist im Mittel am schlechtesten, mit welchem Wert, auf eine Nachkommastelle?",
          "¿Qué estación tiene la peor media, y de cuánto, con un decimal?",
        ),
        ...answers(
          [dirtiest, tenths(mean(at(dirtiest)))],
          `SELECT ${station} AS station, avg(${level}) AS mean ${readings} GROUP BY 1 ORDER BY 2 DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          `I call a day above ${limit} a bad day. How many did that station have?`,
          `Chamo de dia ruim um dia acima de ${limit}. Quantos teve essa estação?`,
          `Ein Tag über ${limit} ist für mich ein schlechter Tag. Wie viele hatte diese Messstelle?`,
          `Llamo día malo al que supera ${limit}. ¿Cuántos tuvo esa estación?`,
        ),
        ...answers([bad.length], `SELECT count(*) AS n ${there} AND ${level} > ${limit}`),
      },
      {
        say: say(
          "How many readings are missing in the whole file?|Across all stations, how often was nothing measured?",
          "Quantas medições faltam no arquivo todo?|Em todas as estações, quantas vezes não houve medição?",
          "Wie viele Messwerte fehlen in der ganzen Datei?|Wie oft wurde über alle Messstellen nichts gemessen?",
          "¿Cuántas mediciones faltan en todo el archivo?|Entre todas las estaciones, ¿cuántas veces no se midió nada?",
        ),
        ...answers(
          [lost.length],
          `SELECT count(*) AS n FROM ${stem} WHERE ${day} IS NOT NULL AND coalesce(${level}, -1) < 0`,
        ),
      },
      {
        say: say(
          "Back to the worst station: what percentage of its measured days were bad, to one decimal?",
          "Voltando à pior estação: que percentagem dos dias medidos foram ruins, com uma casa decimal?",
          "Zurück zur schlechtesten Messstelle: Wie viel Prozent ihrer gemessenen Tage waren schlecht, auf eine Nachkommastelle?",
          "Volviendo a la peor estación: ¿qué porcentaje de sus días medidos fueron malos, con un decimal?",
        ),
        ...answers(
          [tenths((100 * bad.length) / at(dirtiest).length)],
          `SELECT 100 * count(*) FILTER (${level} > ${limit}) / count(*) AS pct ${there}`,
        ),
      },
    ],
  };
}
