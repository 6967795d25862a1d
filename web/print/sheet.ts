import type { Size } from "./sizes.ts";

/** Paper is white, whatever the page's theme. */
export const PRINT_LOOK = {
  font: '"Inter Variable", Inter, Helvetica, Arial, sans-serif',
  ink: "#1c2427",
  soft: "#4a5458",
  line: "#e4e1d8",
  axis: "#a9a59a",
};
const DISPLAY_FONT = '"Newsreader Variable", Newsreader, Georgia, serif';

export interface Words {
  title: string;
  subtitle: string;
  note: string;
  source: string;
}

export interface Type {
  size: number;
  weight?: number;
  family?: string;
  color?: string;
}

/** One line of text. `y` is its baseline. */
export interface Line extends Type {
  text: string;
  x: number;
  y: number;
}

export type Context = CanvasRenderingContext2D;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Where a figure's words go, and the room that they leave. */
export interface Sheet {
  size: Size;
  lines: Line[];
  body: Box;
}

export function newCanvas(width: number, height: number, ratio = 1): Context {
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw a picture of that size.");
  context.scale(ratio, ratio);
  return context;
}

const ruler = newCanvas(1, 1);
const fontOf = ({ weight = 400, size, family = PRINT_LOOK.font }: Type) =>
  `${weight} ${size}px ${family}`;

export function widthOf(text: string, type: Type): number {
  // Small text is hinted to whole pixels, which it will not be in print.
  ruler.font = fontOf({ ...type, size: 100 });
  return (ruler.measureText(text).width * type.size) / 100;
}

export function write(context: Context, line: Line): void {
  context.font = fontOf(line);
  context.fillStyle = line.color ?? PRINT_LOOK.ink;
  context.fillText(line.text, line.x, line.y);
}

/** With a white edge, for words that lie on a map. */
export function writeOver(context: Context, line: Line): void {
  context.font = fontOf(line);
  [context.strokeStyle, context.lineWidth, context.lineJoin] = ["#ffffff", 2, "round"];
  context.strokeText(line.text, line.x, line.y);
  write(context, line);
}

/** Breaks between words, or within one that is longer than a line. */
export function wrap(text: string, type: Type, width: number): string[] {
  const fits = (line: string) => widthOf(line.trimEnd(), type) <= width;
  const words = text.trim().replace(/\s+/g, " ").match(/\S+ ?/g) ?? [];
  const lines: string[] = [];
  for (const piece of words.flatMap((word) => (fits(word) ? word : [...word]))) {
    const longer = `${lines.at(-1)}${piece}`;
    if (lines.length > 0 && fits(longer)) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  return lines.map((line) => line.trimEnd());
}

/** The narrowest measure that takes no more lines, so that no word is left by itself. */
function evenWidth(text: string, type: Type, width: number): number {
  const { length } = wrap(text, type, width);
  let even = width;
  while (length > 1 && even > width / 2 && wrap(text, type, even - 4).length === length) even -= 4;
  return even;
}

/** A keyboard's apostrophe is not a printer's. */
const typeset = (text: string) => text.replace(/(?<=\p{L})'/gu, "’");

/** `credits` are owed to the data's makers, so they are printed whatever the source line says. */
export function layOut(size: Size, words: Words, credits: string[], remarks: string[] = []): Sheet {
  const { margin, title, text, small } = size;
  const width = Math.floor(size.width - 2 * margin);
  const lines: Line[] = [];
  let y = margin;
  function set(words: string, type: Type, leading: number, room = width): void {
    for (const line of wrap(typeset(words), type, room)) {
      lines.push({ ...type, text: line, x: margin, y: y + type.size * (leading / 2 + 0.32) });
      y += type.size * leading;
    }
  }

  const headline = { size: title, weight: 600, family: DISPLAY_FONT };
  set(words.title, headline, 1.12, evenWidth(words.title, headline, width));
  if (lines.length > 0) y += text * 0.2;
  set(words.subtitle, { size: text, color: PRINT_LOOK.soft }, 1.35);
  const top = Math.ceil(lines.length > 0 ? y + text * 0.8 : y);

  const headed = lines.length;
  const source = words.source.trim();
  const owed = credits.filter((credit) => !source.includes(credit));
  const footnote = { size: small, color: PRINT_LOOK.soft };
  y = 0;
  set([words.note, ...remarks].join(" "), footnote, 1.35);
  set([source && `Source: ${source}`, ...owed].filter(Boolean).join(" · "), footnote, 1.35);
  const foot = size.height - margin - y;
  for (const line of lines.slice(headed)) line.y += foot;
  const bottom = Math.floor(y > 0 ? foot - small * 0.6 : foot);
  return { size, lines, body: { x: margin, y: top, width, height: bottom - top } };
}

/** White paper with the words on it. */
export function printSheet({ size, lines }: Sheet, ratio: number): Context {
  const context = newCanvas(size.width, size.height, ratio);
  context.textRendering = "geometricPrecision";
  context.fillStyle = "#ffffff";
  context.fillRect(0, 0, size.width, size.height);
  for (const line of lines) write(context, line);
  return context;
}

/** Whether the words have left too little room for what they are about. */
export function isCramped(size: Size, { height }: Box): boolean {
  return height < size.height / 4;
}
