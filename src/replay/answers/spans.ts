import type { Figure } from "../../wire/recipes.ts";

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });

export interface Span {
  start: number;
  end: number;
}

export function spanOf({ start = 0, text }: Pick<Figure, "start" | "text">): Span {
  return { start, end: start + text.length };
}

export function isWithin({ start }: Pick<Span, "start">, span: Span): boolean {
  return span.start <= start && start < span.end;
}

/** A text's sentences, with the space after each. None ends inside a figure, as at "St. Louis". */
export function sentencesOf(text: string, figures: Span[]): Span[] {
  const starts = [...SENTENCES.segment(text)]
    .map(({ index }) => index)
    .filter((at) => !figures.some(({ start, end }) => start < at && at < end));
  return starts.map((start, index) => ({ start, end: starts[index + 1] ?? text.length }));
}
