/** `{{shown | query}}`, placed in the shown text. A figure that is no finding has no query. */
export interface Citation {
  start: number;
  end: number;
  query?: string;
  isCutOff: boolean;
}

/** A quote after a letter is an apostrophe, as in a mistyped 'O'Hare', and opens nothing. */
const QUERY_TOKEN = /(?<![\p{L}\p{N}])'[^'\n]*(?:'|$)|"[^"\n]*(?:"|$)|\{\{|\n\s*\n|[\s\S]/guy;
const OPENING = /^(\{{2,})((?:(?!\{\{|\\?\|)[^}\n])*)(\\?\|)?/;
const FENCE = /^[\s>]*(`{3,}(?!.*`)|~{3,})/;

/** Takes a model's text as it streams, and gives what the reader sees, however the chunks fall. */
export class CitationSplitter {
  shown = "";
  readonly citations: Citation[] = [];
  #pending = "";
  #line = "";
  #fence: string | undefined;

  /** Gives the text that is now certain. After the `last` chunk nothing is held back. */
  push(chunk: string, last = false): string {
    this.#pending += chunk;
    let given = "";
    for (let next = this.#next(last); next; next = this.#next(last)) {
      const [text, length] = next;
      if (text === "\n") this.#fence = fenceAfter(this.#line, this.#fence);
      this.#line = text === "\n" ? "" : this.#line + text;
      this.#pending = this.#pending.slice(length);
      this.shown += text;
      given += text;
    }
    return given;
  }

  /** Some text to show and how much input it used, unless that depends on what comes next. */
  #next(last: boolean): [string, number] | undefined {
    const pending = this.#pending;
    const plain = (text = pending.charAt(0)): [string, number] => [text, text.length];
    const prose = (this.#fence ? /^(?:[^\n]+|\n)/ : /^(?:[^`{\n]+|\n)/).exec(pending)?.[0];
    if (prose || !pending) return prose ? plain(prose) : undefined;
    if (pending.startsWith("`")) {
      const code = /^(`+)(?!`).*?(?<!`)\1(?!`)/.exec(pending)?.[0];
      if (code && (last || code !== pending)) return plain(code);
      return last || pending.includes("\n") ? plain(/^`+/.exec(pending)?.[0]) : undefined;
    }
    const [opening, braces = "", written = "", bar] = OPENING.exec(pending) ?? [];
    if (!opening) return last || pending.length > 1 ? plain() : undefined;

    const queryEnd = opening.length + (bar ? lengthOfQuery(pending.slice(opening.length)) : 0);
    const closing = /^\}*/.exec(pending.slice(queryEnd))?.[0] ?? "";
    if (queryEnd + closing.length === pending.length && closing.length < braces.length && !last)
      return;
    const text = written.trim();
    const query = bar && pending.slice(opening.length, queryEnd).replaceAll("\\|", "|").trim();
    const start = this.shown.length;
    if (text) this.citations.push({ start, end: start + text.length, query, isCutOff: !closing });
    return [text, queryEnd + Math.min(closing.length, braces.length)];
  }
}

function lengthOfQuery(text: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(QUERY_TOKEN)) {
    depth += Number(token === "{") - Number(token === "}");
    if (depth < 0 || token === "{{" || /^\n\s/.test(token)) return index;
  }
  return text.length;
}

/** The marker of the code block that is open after a line, if one is. */
export function fenceAfter(line: string, open: string | undefined): string | undefined {
  const marker = FENCE.exec(line)?.[1];
  if (!open) return marker;
  return marker?.startsWith(open) && line.trimEnd().endsWith(marker) ? undefined : open;
}

export function splitCitations(text: string): CitationSplitter {
  const splitter = new CitationSplitter();
  splitter.push(text, true);
  return splitter;
}
