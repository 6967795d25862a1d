import type { Legend, Swatch } from "./render/legend.ts";
import type { Entry } from "./scene.ts";

export const LEGEND_WIDTH = 230;

const LINE = 17;
const INDENT = 22;
const STYLES = {
  title: { font: "600 13px", color: "--ink" },
  plain: { font: "12px", color: "--ink-soft" },
  faint: { font: "11px", color: "--ink-faint" },
};

/** Writes legends and notes down a canvas, in the page's colours. Measures are CSS pixels. */
export class Pen {
  readonly #context: OffscreenCanvasRenderingContext2D;
  readonly #ratio: number;
  readonly #tokens = getComputedStyle(document.documentElement);
  #x = 0;
  y = 0;

  constructor(width: number, height: number, ratio: number) {
    this.#context = contextOf(width * ratio, height * ratio);
    this.#ratio = ratio;
    this.#context.scale(ratio, ratio);
    this.#context.textBaseline = "middle";
    this.#box("--surface", 0, 0, width, height);
  }

  moveTo(x: number, y: number): void {
    [this.#x, this.y] = [x, y];
  }

  image(source: CanvasImageSource, width: number, height: number): void {
    this.#context.drawImage(source, 0, 0, width, height);
  }

  /** Wipes what has spilt over the map's edges. */
  clearBeyond(width: number, height: number): void {
    const { canvas } = this.#context;
    this.#box("--surface", width, 0, canvas.width, canvas.height);
    this.#box("--surface", 0, height, canvas.width, canvas.height);
  }

  scale(label: string, length: number, left: number, bottom: number): void {
    this.#box("--surface", left - 6, bottom - 22, length + 12, 28);
    this.#box("--ink-soft", left, bottom - 2, length, 2);
    this.moveTo(left, bottom - 20);
    this.#write(label, "faint");
  }

  /** The line between two sides, or the rim of a lens. */
  divider({ x, y, width, height }: DOMRect, isRound: boolean): void {
    const context = this.#context;
    context.beginPath();
    if (isRound) context.arc(x + width / 2, y + height / 2, width / 2 - 1, 0, 2 * Math.PI);
    else context.rect(x + width / 2, y, 0, height);
    for (const [color, thickness] of [
      ["#00000040", 4],
      ["#ffffff", 2],
    ] as const) {
      [context.strokeStyle, context.lineWidth] = [color, thickness];
      context.stroke();
    }
    context.lineWidth = 1;
  }

  label(text: string, { x, y, width, height }: DOMRect): void {
    this.#box("--surface", x, y, width, height);
    this.moveTo(x + 8, y + 2);
    this.#write(text, "plain", 0, width - 12);
  }

  note(text: string, width: number): void {
    this.#write(text, "faint", 0, width);
  }

  entry({ title, detail, swatch, legends, note, warning }: Entry): void {
    const alone = swatch && legends.every(({ type }) => type === "sizes");
    if (alone) this.#swatch(swatch, 7, LINE);
    const indent = alone ? INDENT : 0;
    this.#write(title, "title", indent);
    for (const line of [detail, note, warning]) if (line) this.#write(line, "faint", indent);
    for (const legend of legends) this.#legend(legend);
    this.y += 12;
  }

  /** The canvas down to `height`. */
  toPng(height: number): Promise<Blob> {
    const { canvas } = this.#context;
    const cropped = contextOf(canvas.width, Math.min(height * this.#ratio, canvas.height));
    cropped.drawImage(canvas, 0, 0);
    return cropped.canvas.convertToBlob();
  }

  #legend(legend: Legend): void {
    this.y += 4;
    this.#write(legend.title, "faint");
    if (legend.type === "ramp") {
      this.#ramp(legend);
      return;
    }
    const widest = Math.max(7, ...legend.items.map(({ radius = 0 }) => radius));
    for (const { label, ...swatch } of legend.items) {
      const extra = Math.max(2 * (swatch.radius ?? 0) + 2 - LINE, 0);
      this.#swatch({ ...swatch, opacity: legend.opacity }, widest, LINE + extra);
      this.y += extra / 2;
      this.#write(label, "plain", 2 * widest + 8);
      this.y += extra / 2;
    }
  }

  #ramp({ stops, labels, opacity = 1 }: Legend & { type: "ramp" }): void {
    const context = this.#context;
    const gradient = context.createLinearGradient(this.#x, 0, this.#x + LEGEND_WIDTH, 0);
    for (const { at, color } of stops) gradient.addColorStop(at, color);
    context.fillStyle = gradient;
    context.globalAlpha = opacity;
    context.fillRect(this.#x, this.y + 2, LEGEND_WIDTH, 10);
    context.globalAlpha = 1;
    this.y += 14;
    this.#use("plain");
    for (const [index, label] of labels.entries()) {
      const room = LEGEND_WIDTH - context.measureText(label).width;
      context.fillText(label, this.#x + (room * index) / (labels.length - 1), this.y + LINE / 2);
    }
    this.y += LINE;
  }

  #swatch(swatch: Swatch, inset: number, row: number): void {
    const land = this.#tokens.getPropertyValue("--land");
    drawSwatch(this.#context, swatch, [this.#x + inset, this.y + row / 2], land);
  }

  #write(text: string, style: keyof typeof STYLES, indent = 0, width = LEGEND_WIDTH): void {
    this.#use(style);
    const fits = (line: string) => this.#context.measureText(line).width <= width - indent;
    const lines = text.split(" ").reduce<string[]>((done, word) => {
      const longer = `${done.at(-1)} ${word}`;
      return done.length > 0 && fits(longer) ? done.with(-1, longer) : done.concat(word);
    }, []);
    for (const line of lines) {
      this.#context.fillText(line, this.#x + indent, this.y + LINE / 2, width - indent);
      this.y += LINE;
    }
  }

  #use(style: keyof typeof STYLES): void {
    const { font, color } = STYLES[style];
    this.#context.font = `${font} ${this.#tokens.getPropertyValue("--font")}`;
    this.#context.fillStyle = this.#tokens.getPropertyValue(color);
  }

  #box(token: string, ...box: [x: number, y: number, width: number, height: number]): void {
    this.#context.fillStyle = this.#tokens.getPropertyValue(token);
    this.#context.fillRect(...box);
  }
}

/** Centred on a point, over the colour of land, so that a faded one looks as it does on the map. */
export function drawSwatch(
  context: CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D,
  swatch: Swatch,
  [x, y]: [number, number],
  land: string,
): void {
  const { shape, color, fillOpacity, opacity = 1, dashed, radius = 4.5 } = swatch;
  context.save();
  context.beginPath();
  if (shape === "point") context.arc(x, y, radius, 0, 2 * Math.PI);
  else if (shape === "line") context.rect(x - 7, y - 1, 14, 2);
  else context.roundRect(x - 6, y - 6, 12, 12, 3);
  context.fillStyle = land;
  context.fill();
  context.globalAlpha = opacity;
  context.fillStyle = context.strokeStyle = color;
  context.setLineDash(dashed && shape === "polygon" ? [3, 2] : []);
  // A rim would make a sized point look larger than those on the map.
  if (!swatch.radius) context.stroke();
  context.globalAlpha = fillOpacity * opacity;
  context.fill();
  context.restore();
}

function contextOf(width: number, height: number): OffscreenCanvasRenderingContext2D {
  const context = new OffscreenCanvas(Math.round(width), Math.round(height)).getContext("2d");
  if (!context) throw new Error("This browser cannot draw a picture of that size.");
  return context;
}
