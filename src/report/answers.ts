import { html, raw } from "hono/html";
import { micromark } from "micromark";
import { gfmTable, gfmTableHtml } from "micromark-extension-gfm-table";
import { withoutSecrets } from "../replay/secrets.ts";
import type { Answer } from "../replay/work.ts";
import type { Claim } from "../wire/claims.ts";
import type { Markup } from "./map-layer.ts";

/** Private-use characters, which carry a claim's place through the Markdown parser. */
const [OPEN, CLOSE] = ["\uE000", "\uE001"];
const MARKED = /\uE000([^\uE000\uE001]*)\uE001(\d+)\uE001/g;

/** HTML in the text stays text. Nothing is linked or loaded, so no text ends up in an attribute. */
export function renderMarkdown(markdown: string): string {
  const disabled = [
    "labelStartImage",
    "labelStartLink",
    "definition",
    "autolink",
    "htmlFlow",
    "htmlText",
  ];
  return micromark(markdown, {
    extensions: [gfmTable(), { disable: { null: disabled } }],
    htmlExtensions: [gfmTableHtml()],
  });
}

/** A question and its answer, with each claim marked and a numbered note of where it comes from. */
export function answerSection({ turn, question, text, claims }: Answer, extras: Markup[]): Markup {
  const notes = [...new Set(claims.flatMap(({ source }) => source?.how ?? []))];
  const noteId = (how: string) => `note-${turn}-${notes.indexOf(how) + 1}`;
  const mark = ({ source }: Claim, inner: string) =>
    source
      ? html`<a class="traced" href="#${noteId(source.how)}" title="Traced to data: ${source.how}">${raw(inner)}<sup>${notes.indexOf(source.how) + 1}</sup></a>`
      : html`<mark>${raw(inner)} <small>not traced</small></mark>`;

  const body = renderMarkdown(withoutSecrets(withMarkers(text, claims)))
    .replace(MARKED, (_all, inner: string, index: string) => {
      const claim = claims[Number(index)];
      return claim ? String(mark(claim, inner)) : inner;
    })
    .replace(/\uE000|\uE001\d+\uE001/g, "");
  const isCommand = question.startsWith("/");
  const asked = withoutSecrets(question);
  const noteOf = (how: string) => {
    const { status, source } = claims.find((claim) => claim.source?.how === how) ?? {};
    const rows = source?.name && html` <a href="#result-${source.name}">See ${source.name}</a>`;
    return html`<li id="${noteId(how)}">${status === "derived" ? "Worked out from data" : "Traced to data"}: ${how}.${rows}</li>`;
  };
  return html`<article>
    <h3>${isCommand ? html`<code>${asked}</code>` : asked}</h3>
    <div class="answer">${isCommand ? html`<p>${withoutSecrets(text)}</p>` : raw(body)}</div>
    ${notes.length > 0 && html`<ol class="notes">${notes.map(noteOf)}</ol>`}${extras}
  </article>`;
}

function withMarkers(original: string, claims: Claim[]): string {
  const text = original.replace(/[\uE000\uE001]/g, "\uFFFD");
  let written = "";
  let done = 0;
  for (const [index, { start, end }] of claims.entries()) {
    if (start < done) continue;
    written += `${text.slice(done, start)}${OPEN}${text.slice(start, end)}${CLOSE}${index}${CLOSE}`;
    done = end;
  }
  return written + text.slice(done);
}
