import { times } from "../dice.ts";
import { cleanCsv, messyFile, quoted } from "../files.ts";
import { answers, tenths, total } from "../turns.ts";

/** Crashes and residents, in two files. The traps: rows exported twice, and a district with none. */
export function districts(setting) {
  const { dice, say } = setting;
  const stem = say("crashes", "acidentes", "unfaelle", "accidentes");
  const census = say("residents", "moradores", "einwohner", "habitantes");
  const header = say(
    "Case,District,Date",
    "Ocorrência,Bairro,Data",
    "Aktenzeichen,Bezirk,Datum",
    "Expediente,Barrio,Fecha",
  ).split(",");
  const district = (crashes, people) => ({ name: dice.name(), crashes, people });
  const busiest = district(dice.whole(50, 70), dice.whole(70_000, 90_000));
  const riskiest = district(dice.whole(18, 25), dice.whole(6000, 9000));
  const spared = district(0, dice.whole(15_000, 25_000));
  const others = times(9, () => district(dice.whole(8, 30), dice.whole(25_000, 60_000)));
  const all = dice.shuffle([busiest, riskiest, spared, ...others]);
  const rows = dice
    .shuffle(all.flatMap(({ name, crashes }) => times(crashes, () => name)))
    .map((name, at) => ({
      id: `K${4100 + at}`,
      name,
      date: new Date(Date.UTC(2025, 0, 1 + at)),
    }));
  const twice = rows.slice(-dice.whole(35, 50));

  const [id, name] = quoted(header);
  const counted = `FROM (SELECT c.${name} AS district, c.${census} AS people, count(DISTINCT ${id}) AS n FROM ${census} c LEFT JOIN ${stem} USING (${name}) GROUP BY ALL)`;
  const title = say(
    "Road crashes reported",
    "Acidentes de trânsito registrados",
    "Gemeldete Verkehrsunfälle",
    "Accidentes de tráfico registrados",
  );
  return {
    files: {
      ...messyFile(setting, { stem, title, header, rows: [...rows, ...twice] }),
      [`${census}.csv`]: cleanCsv(
        [header[1], census],
        all.map(({ name, people }) => ({ name, people })),
      ),
    },
    turns: [
      {
        say: say(
          "How many crashes were there?|I need the number of crashes for a story",
          "Quantos acidentes houve?|Preciso do número de acidentes para uma reportagem",
          "Wie viele Unfälle gab es?|Ich brauche die Zahl der Unfälle für einen Artikel",
          "¿Cuántos accidentes hubo?|Necesito el número de accidentes para un reportaje",
        ),
        clarify: say(
          "Count each case once",
          "Conte cada ocorrência uma vez",
          "Zähl jedes Aktenzeichen einmal",
          "Cuenta cada expediente una vez",
        ),
        ...answers([rows.length], `SELECT sum(n) AS n ${counted}`),
      },
      {
        say: say(
          "Which district had the most, and how many?",
          "Qual bairro teve mais, e quantos?",
          "Welcher Bezirk hatte die meisten, und wie viele?",
          "¿Qué barrio tuvo más, y cuántos?",
        ),
        ...answers(
          [busiest.name, busiest.crashes],
          `SELECT district, n ${counted} ORDER BY n DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          "And per 10,000 residents? One decimal|Which is highest per 10,000 people, to one decimal?",
          "E por 10 mil moradores? Com uma casa decimal|Qual lidera por 10.000 habitantes, com uma casa decimal?",
          "Und je 10.000 Einwohner? Eine Nachkommastelle|Welcher liegt pro 10.000 Einwohner vorn, auf eine Nachkommastelle?",
          "¿Y por cada 10.000 habitantes? Con un decimal|¿Cuál encabeza por 10.000 habitantes, con un decimal?",
        ),
        ...answers(
          [riskiest.name, tenths((10_000 * riskiest.crashes) / riskiest.people)],
          `SELECT district, 10000 * n / people AS rate ${counted} ORDER BY rate DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          "Which district has the lowest rate?",
          "Qual bairro tem a taxa mais baixa?",
          "Welcher Bezirk hat die niedrigste Rate?",
          "¿Qué barrio tiene la tasa más baja?",
        ),
        ...answers([spared.name], `SELECT district ${counted} ORDER BY n / people LIMIT 1`),
      },
      {
        say: say(
          "What is the rate for the whole town, to one decimal?",
          "Qual é a taxa da cidade inteira, com uma casa decimal?",
          "Wie hoch ist die Rate für die ganze Stadt, auf eine Nachkommastelle?",
          "¿Cuál es la tasa de toda la ciudad, con un decimal?",
        ),
        ...answers(
          [tenths((10_000 * rows.length) / total(all, "people"))],
          `SELECT 10000 * sum(n) / sum(people) AS rate ${counted}`,
        ),
      },
    ],
  };
}
