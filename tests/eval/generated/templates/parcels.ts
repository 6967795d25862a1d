import { times } from "../dice.ts";
import { messyFile, quoted } from "../files.ts";
import { answers, highest, money, tenths, total } from "../turns.ts";

/** Land sales. The trap: the last rows give their area in square metres, the others in hectares. */
export function parcels(setting) {
  const { dice, say } = setting;
  const stem = say("parcels", "terrenos", "flurstuecke", "parcelas");
  const header = say(
    "Parcel,Buyer,Area,Unit,Price",
    "Lote,Comprador,Área,Unidade,Preço",
    "Flurstück,Käufer,Fläche,Einheit,Preis",
    "Parcela,Comprador,Superficie,Unidad,Precio",
  ).split(",");
  const buyers = dice.names(5);
  const rows = times(dice.whole(80, 110), (at) => {
    const hectares = dice.whole(4, 300) / 10 + 0.05;
    return {
      id: `P${at + 101}`,
      buyer: dice.pick(buyers),
      hectares,
      price: Math.round(hectares * dice.whole(9000, 30_000)),
    };
  });
  const written = rows.map(({ id, buyer, hectares, price }, at) => {
    const m2 = Math.round(hectares * 10_000);
    return at < rows.length - 14
      ? { id, buyer, area: m2 / 10_000, unit: "ha", price }
      : { id, buyer, area: m2, unit: "m²", price };
  });
  const of = (buyer) => rows.filter((row) => row.buyer === buyer);
  const leader = highest(buyers, (each) => total(of(each), "hectares"));
  const limit = dice.pick([12, 15, 20]);
  const large = rows.filter(({ hectares }) => hectares > limit);

  const [, buyer, area, unit, price] = quoted(header);
  const land = `FROM (SELECT ${buyer} AS buyer, ${price} AS price, ${area} / if(${unit} = 'ha', 1, 10000) AS size FROM ${stem})`;
  const title = say(
    "Land sold this year",
    "Terras vendidas este ano",
    "Verkaufte Flächen dieses Jahres",
    "Tierras vendidas este año",
  );
  return {
    files: messyFile(setting, { stem, title, header, rows: written }),
    turns: [
      {
        say: say(
          "How many hectares were sold, to one decimal?|Total area sold in hectares, one decimal",
          "Quantos hectares foram vendidos, com uma casa decimal?|Área total vendida em hectares, uma casa decimal",
          "Wie viele Hektar wurden verkauft, auf eine Nachkommastelle?|Verkaufte Gesamtfläche in Hektar, eine Nachkommastelle",
          "¿Cuántas hectáreas se vendieron, con un decimal?|Superficie total vendida en hectáreas, un decimal",
        ),
        ...answers([tenths(total(rows, "hectares"))], `SELECT sum(size) AS size ${land}`),
      },
      {
        say: say(
          `By "large" I mean over ${limit} ha. How many parcels are large?`,
          `Por "grande" entendo mais de ${limit} ha. Quantos lotes são grandes?`,
          `Mit "groß" meine ich über ${limit} ha. Wie viele Flurstücke sind groß?`,
          `Por "grande" entiendo más de ${limit} ha. ¿Cuántas parcelas son grandes?`,
        ),
        ...answers([large.length], `SELECT count(*) AS n ${land} WHERE size > ${limit}`),
      },
      {
        say: say(
          "Counting parcels of every size, who bought the most land, and how many hectares, to one decimal?",
          "Contando lotes de todos os tamanhos, quem comprou mais terra, e quantos hectares, com uma casa decimal?",
          "Über alle Größen hinweg: Wer hat am meisten Land gekauft, und wie viele Hektar, auf eine Nachkommastelle?",
          "Contando parcelas de todos los tamaños, ¿quién compró más tierra, y cuántas hectáreas, con un decimal?",
        ),
        ...answers(
          [leader, tenths(total(of(leader), "hectares"))],
          `SELECT buyer, sum(size) AS size ${land} GROUP BY 1 ORDER BY 2 DESC LIMIT 1`,
        ),
      },
      {
        say: say(
          "Over all the land sold, what did a hectare cost, to the nearest whole unit?",
          "Em toda a terra vendida, quanto custou um hectare, arredondado à unidade?",
          "Was hat ein Hektar über die gesamte verkaufte Fläche gekostet, ganzzahlig gerundet?",
          "En toda la tierra vendida, ¿cuánto costó una hectárea, redondeado a la unidad?",
        ),
        ...answers(
          [money(total(rows, "price") / total(rows, "hectares"))],
          `SELECT sum(price) / sum(size) AS price ${land}`,
        ),
      },
      {
        say: say(
          "And on the large parcels only?",
          "E só nos lotes grandes?",
          "Und nur bei den großen Flurstücken?",
          "¿Y solo en las parcelas grandes?",
        ),
        ...answers(
          [money(total(large, "price") / total(large, "hectares"))],
          `SELECT sum(price) / sum(size) AS price ${land} WHERE size > ${limit}`,
        ),
      },
    ],
  };
}
