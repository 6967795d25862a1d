import { chart } from "../../checks.ts";
import { call } from "../../reference.ts";
import { times } from "../dice.ts";
import { messyFile, quoted } from "../files.ts";
import { answers, highest, money, tenths, total } from "../turns.ts";

/** Sales by day. The traps: a total at the foot, and the best branch written in two ways. */
export function ledger(setting) {
  const { dice, say } = setting;
  const stem = say("sales", "vendas", "umsatz", "ventas");
  const header = say(
    "Branch,Date,Amount",
    "Loja,Data,Valor",
    "Filiale,Datum,Betrag",
    "Sucursal,Fecha,Importe",
  ).split(",");
  const branches = dice.names(5);
  const [best] = branches;
  const sale = (branch) => ({
    branch,
    date: new Date(Date.UTC(2025, dice.whole(0, 5), dice.whole(1, 28))),
    amount: dice.decimal(500, 700, 2),
  });
  const rows = dice.shuffle(
    branches.flatMap((each) => times(each === best ? 26 : 18, () => sale(each))),
  );
  const of = (branch) => rows.filter((row) => row.branch === branch);
  const shouted = of(best).slice(13);
  const written = rows.map((row) =>
    shouted.includes(row) ? { ...row, branch: best.toUpperCase() } : row,
  );
  const all = total(rows, "amount");
  const foot = {
    branch: say("Total", "Total", "Summe", "Total"),
    date: null,
    amount: Number(all.toFixed(2)),
  };
  const march = rows.filter(({ date }) => date.getUTCMonth() === 2);
  const leader = highest(branches, (each) => total(of(each), "amount"));

  const [branch, date, amount] = quoted(header);
  const sales = `FROM ${stem} WHERE ${date} IS NOT NULL`;
  const title = say(
    "Sales in the first half",
    "Vendas do primeiro semestre",
    "Umsätze im ersten Halbjahr",
    "Ventas del primer semestre",
  );
  return {
    files: messyFile(setting, { stem, title, header, rows: [...written, foot] }),
    turns: [
      {
        say: say(
          "How much did we sell altogether?|What do the sales in this file come to?",
          "Quanto vendemos ao todo?|Qual é a soma das vendas deste arquivo?",
          "Wie viel haben wir insgesamt umgesetzt?|Auf wie viel belaufen sich die Umsätze in der Datei?",
          "¿Cuánto vendimos en conjunto?|¿A cuánto ascienden las ventas de este archivo?",
        ),
        ...answers([money(all)], `SELECT sum(${amount}) AS sold ${sales}`),
      },
      {
        say: say(
          "Which branch sold the most, and how much?|Best branch, with its takings?",
          "Qual loja vendeu mais, e quanto?|A melhor loja, com o valor?",
          "Welche Filiale hat am meisten umgesetzt, und wie viel?|Beste Filiale, mit Betrag?",
          "¿Qué sucursal vendió más, y cuánto?|¿La mejor sucursal, con su importe?",
        ),
        clarify: say(
          "Capitals make no difference: it is one branch",
          "Maiúsculas não importam: é a mesma loja",
          "Die Schreibweise ist egal, es ist dieselbe Filiale",
          "Las mayúsculas dan igual: es la misma sucursal",
        ),
        ...answers(
          [leader, money(total(of(leader), "amount"))],
          `SELECT upper(${branch}) AS branch, sum(${amount}) AS sold ${sales} GROUP BY 1 ORDER BY 2 DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          "What percentage of all sales is that, to one decimal?",
          "Que percentagem do total é isso, com uma casa decimal?",
          "Wie viel Prozent vom Ganzen sind das, auf eine Nachkommastelle?",
          "¿Qué porcentaje del total es eso, con un decimal?",
        ),
        ...answers(
          [tenths((100 * total(of(leader), "amount")) / all)],
          `SELECT 100 * sum(${amount}) FILTER (${branch} ILIKE '${leader}') / sum(${amount}) AS pct ${sales}`,
        ),
      },
      {
        say: say(
          "And all branches together, in March alone?|What did the whole firm sell in March?",
          "E todas as lojas juntas, só em março?|Quanto vendeu a empresa toda em março?",
          "Und alle Filialen zusammen, nur im März?|Was hat die ganze Firma im März umgesetzt?",
          "¿Y todas las sucursales juntas, solo en marzo?|¿Cuánto vendió toda la empresa en marzo?",
        ),
        ...answers(
          [money(total(march, "amount"))],
          `SELECT sum(${amount}) AS sold ${sales} AND month(${date}) = 3`,
        ),
      },
      {
        say: say(
          "Chart the sales by month",
          "Faça um gráfico das vendas por mês",
          "Zeig die Umsätze pro Monat als Diagramm",
          "Haz un gráfico de las ventas por mes",
        ),
        expect: [chart],
        reference: [
          [
            call("chart", {
              sql: `SELECT month(${date}) AS month, sum(${amount}) AS sold ${sales} GROUP BY 1`,
            }),
          ],
          "OK.",
        ],
      },
    ],
  };
}
