import { readFile } from "node:fs/promises";
import { html, raw } from "hono/html";
import { withoutSecrets } from "../base/addresses.ts";
import { count, cut } from "../base/text.ts";
import type { Job } from "../duckdb/parquet.ts";
import { identifier, readParquet } from "../duckdb/sql.ts";
import { typeOf } from "../duckdb/stored-table.ts";
import { asText } from "../formats/writing/table.ts";
import type { RecipeServices, Work } from "../replay/work.ts";
import type { Column, Value } from "../wire/values.ts";
import { answerSection, renderMarkdown } from "./answers.ts";
import { dataUrl, drawMaps } from "./map.ts";
import type { Markup } from "./map-layer.ts";
import { methodNote } from "./method.ts";
import { REPORT_STYLE } from "./report-style.ts";

const SHOWN = { rows: 10, columns: 7 };
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/** One HTML file that needs no other, and runs no script. `charts` are PNG files, by short name. */
export async function writeReport(
  services: RecipeServices,
  work: Work,
  charts: Map<string, string>,
  job: Job,
): Promise<string> {
  const { thread, answers, actions } = work;
  const values = [...work.values.values()].filter(({ hash }) => hash);
  const title = withoutSecrets(thread.title) || "Untitled work";
  const claims = answers.flatMap(({ passages }) => passages.flatMap((passage) => passage.claims));
  const untraced = claims.filter(({ status }) => status === "unsupported").length;

  const pictures: { value: Value; markup: Markup }[] = [];
  for (const value of values) {
    const chart = charts.get(value.name);
    if (!chart && !value.image) continue;
    const url = chart
      ? `data:image/png;base64,${await readFile(chart, "base64")}`
      : await dataUrl(thread.values.file(value), value);
    const caption =
      value.image && [value.title, value.image.date, value.image.credit].filter(Boolean).join(". ");
    const markup = html`<figure id="result-${value.name}"><img src="${url}" alt="${value.title ?? value.name}">${caption && html`<figcaption>${caption}</figcaption>`}</figure>`;
    pictures.push({ value, markup });
  }
  const picturesOf = (isOwn: (turn: number) => boolean) =>
    pictures.filter(({ value }) => isOwn(value.turn)).map(({ markup }) => markup);

  const maps = await drawMaps(work, services.gazetteer, job);
  const mapsOf = (isOwn: (turn: number) => boolean) =>
    maps.filter(({ turn }) => isOwn(turn)).map(({ markup }) => markup);

  const cited = new Set(claims.map(({ source }) => source?.name));
  const usedLater = new Set(values.flatMap(({ origin }) => origin.inputs));
  const tables: Markup[] = [];
  for (const value of values) {
    if (value.table && (cited.has(value.name) || !usedLater.has(value.name))) {
      tables.push(await tableSection(work, value, job));
    }
  }
  const date = new Date().toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });

  return String(
    await html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${POLICY}">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title}</title>
  <style>${raw(REPORT_STYLE)}</style>
</head>
<body><main>
  <header>
    <p class="kicker">Plumbline report · ${date}</p>
    <h1>${title}</h1>
    ${
      claims.length > 0 &&
      html`<p class="lede"><b>${claims.length - untraced} of ${count(claims.length, "figure")} traced to data.</b>
      ${untraced > 0 && html`<mark>${untraced} not traced</mark>, and marked so below.`}
      A language model wrote the answers; each figure is traced by a query that code ran on the results.
      Tracing shows where a figure comes from. The data itself may still be wrong or incomplete.</p>`
    }
  </header>
  ${answers.length > 0 && html`<h2>Questions and answers</h2>`}
  ${answers.map((answer) =>
    answerSection(answer, [
      ...mapsOf((turn) => turn === answer.turn),
      ...picturesOf((turn) => turn === answer.turn),
    ]),
  )}
  ${mapsOf((turn) => turn > answers.length)}${picturesOf((turn) => turn > answers.length)}
  ${tables.length > 0 && html`<h2>Results</h2>${tables}`}
  <h2>Method</h2>
  <div class="method">${raw(renderMarkdown(methodNote(actions, 3)))}</div>
  <footer>To check this work with no model, run <code>plumbline replay</code> on the zip file that this report came in.</footer>
</main></body>
</html>`,
  );
}

async function tableSection(
  { thread, actions }: Work,
  value: Value,
  { engine, signal }: Job,
): Promise<Markup> {
  const { name, title, table: { rows: total = 0, columns: all = [] } = {} } = value;
  const readable = all.filter((column) => typeOf(column) !== "shape");
  const first = await engine.rows<{ cells: (string | null)[] }>(
    `SELECT [${readable.map(cellSql).join(", ")}] AS cells FROM ${readParquet(await thread.values.file(value))} LIMIT ${SHOWN.rows}`,
    { signal },
  );
  // Where some must go, Overture's long ids and empty columns go first.
  const isTelling = (column: Column, index: number) =>
    readable.length <= SHOWN.columns ||
    (!/^(overture_)?id$/.test(column.name) && first.some(({ cells }) => cells[index]));
  const columns = readable.filter(isTelling).slice(0, SHOWN.columns);
  const rows = first.map(({ cells }) => columns.map((column) => cells[readable.indexOf(column)]));
  const step = actions.findIndex(({ values }) => values.includes(value)) + 1;
  const part = [
    total > SHOWN.rows ? `The first ${SHOWN.rows} of ${count(total, "row")}` : count(total, "row"),
    columns.length < readable.length && `${columns.length} of ${readable.length} columns`,
  ];
  const kinds = columns.map(typeOf);
  const body = rows.map(
    (cells) =>
      html`<tr>${columns.map((column, index) => html`<td class="${kinds[index]}">${shown(cells[index], column)}</td>`)}</tr>`,
  );
  return html`<section id="result-${name}">
    <h3>${title ?? name}</h3>
    <p class="about">${part.filter(Boolean).join(", ")}, from step ${step} of the method. In full: <code>tables/${name}.csv</code></p>
    ${
      columns.length > 0 &&
      html`<div class="rows" tabindex="0"><table>
      <thead><tr>${columns.map((column, index) => html`<th class="${kinds[index]}">${column.name}</th>`)}</tr></thead>
      <tbody>${body}</tbody></table></div>`
    }
  </section>`;
}

function cellSql(column: Column): string {
  return column.type === "VARCHAR[]"
    ? `array_to_string(${identifier(column.name)}, ', ')`
    : asText(column);
}

/** Years and codes take no separators, and whole numbers are never rounded. */
function shown(cell: string | null | undefined, column: Column): string {
  if (!cell || typeOf(column) !== "number" || /(^|[_ ])(year|id|code|zip|fips)$/i.test(column.name))
    return cut(cell ?? "", 80);
  if (/^-?\d+$/.test(cell)) return BigInt(cell).toLocaleString("en-US");
  const number = Number(cell);
  if (!Number.isFinite(number)) return cell;
  const digits =
    Math.abs(number) < 1000 ? { maximumSignificantDigits: 6 } : { maximumFractionDigits: 2 };
  return number.toLocaleString("en-US", digits);
}
