import { html, raw } from "hono/html";
import { micromark } from "micromark";
import { gfmTable, gfmTableHtml } from "micromark-extension-gfm-table";
import { withoutSecrets } from "../base/addresses.ts";
import type { Answer } from "../replay/work.ts";
import { isCommand } from "../transcript/commands.ts";
import { figuresOf, flagOf, lookOf, type Note, notesOf, verdictOf } from "../transcript/marks.ts";
import { type Passage, withMarks } from "../transcript/passages.ts";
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

const ENDINGS: Partial<Record<Answer["status"], string>> = {
  cancelled: "This answer was stopped before it finished.",
  failed: "This answer did not finish.",
};

/** A question and its answer. Marks are plain text, so that they survive being copied. */
export function answerSection(
  { turn, question, status, passages }: Answer,
  extras: Markup[],
): Markup {
  const claims = passages.flatMap((passage) => passage.claims);
  const { notes, doubts } = notesOf(claims);
  const mark = (claim: Claim, inner: string) => {
    const number = notes.findIndex((note) => note.claims.includes(claim)) + 1;
    const flag = flagOf(claim);
    // Emphasis may open or close inside a figure, as in **5** km.
    const pieces = inner
      .split(/(<[^>]*>)/)
      .map((piece, at) =>
        at % 2 || !piece
          ? raw(piece)
          : html`<span class="${lookOf(claim)}" title="${verdictOf(claim)}">${raw(piece)}</span>`,
      );
    return html`${pieces}${flag && html` <mark class="${lookOf(claim)}">${flag}</mark>`}${number > 0 && html`<a class="note" href="#note-${turn}-${number}"> [${number}]</a>`}`;
  };
  const bodyOf = (passage: Passage) => {
    const text = passage.text.replace(/[\uE000\uE001]/g, "\uFFFD");
    const marked = withMarks(
      { ...passage, text },
      (claim, shown) => `${OPEN}${shown}${CLOSE}${claims.indexOf(claim)}${CLOSE}`,
    );
    return renderMarkdown(withoutSecrets(marked))
      .replace(MARKED, (_all, inner: string, index: string) => {
        const claim = claims[Number(index)];
        return claim ? String(mark(claim, inner)) : inner;
      })
      .replace(/\uE000|\uE001\d+\uE001/g, "");
  };

  const asked = withoutSecrets(question);
  const noteOf = (note: Note, index: number) => {
    const name = note.claims[0].source?.name;
    return html`<li id="note-${turn}-${index + 1}">[${index + 1}] <b>${figuresOf(note)}</b>: ${withoutSecrets(note.text)}${name && html` <a href="#result-${name}">See the table</a>`}</li>`;
  };
  const doubtOf = ([doubt, numbers]: (typeof doubts)[number]) =>
    html`<li class="doubt">Doubt on [${numbers.join(", ")}]: ${withoutSecrets(doubt)}</li>`;
  return html`<article>
    <h3>${isCommand(question) ? html`<code>${asked}</code>` : asked}</h3>
    <div class="answer">${passages.map((passage) => (passage.isOurs ? html`<p>${withoutSecrets(passage.text)}</p>` : raw(bodyOf(passage))))}</div>
    ${ENDINGS[status] && html`<p class="about"><mark>${ENDINGS[status]}</mark></p>`}
    ${notes.length > 0 && html`<ul class="notes">${notes.map(noteOf)}${doubts.map(doubtOf)}</ul>`}${extras}
  </article>`;
}
