import { edgeLabels } from "../../src/map/look.ts";
import { GROUND } from "../map/basemap/outlines.ts";
import { drawSwatch } from "../map/picture-pen.ts";
import type { Legend, Swatch } from "../map/render/legend.ts";
import type { Entry, ThreadEntry } from "../map/scene.ts";
import { asHeading, inWords } from "../ui/words.ts";
import { type Context, PRINT_LOOK, type Type, widthOf, wrap, write } from "./sheet.ts";
import type { Size } from "./sizes.ts";

/** One part of the printed legend. Its words are the user's to change. */
export interface KeyPart {
  id: string;
  words: string;
  swatch?: Swatch;
  legend?: Legend;
  /** For classes of numbers: one more than their colours. An open end is empty. */
  edges?: string[];
}

/** Something measured, to be drawn once its place is known. */
interface Block {
  width: number;
  height: number;
  draw(context: Context, x: number, y: number): void;
}

/** Whether all of it lies under a layer made from it, as a file does under its rates. */
function isRedrawn(entry: Entry | ThreadEntry, all: (Entry | ThreadEntry)[]): boolean {
  const spread = (one: Entry | ThreadEntry) =>
    "value" in one && `${one.value.table?.rows} ${one.value.table?.bbox}`;
  const isBeneath = "look" in entry && entry.look?.isBeneath === true;
  return isBeneath && all.some((other) => other !== entry && spread(other) === spread(entry));
}

/** Layers that share a scale share its legend. */
export function keyParts(entries: (Entry | ThreadEntry)[]): KeyPart[] {
  const scales = entries.flatMap((entry) =>
    entry.legends.map((legend, at): KeyPart => {
      const by = "look" in entry ? entry.look?.style.color : undefined;
      const part = { id: `${entry.id} ${at}`, words: inWords(legend.title), legend };
      if (legend.type !== "classes" || by?.type !== "graduated") return part;
      const edges = edgeLabels(by.breaks);
      // A class of one value has no stretch of a bar to stand on.
      if (new Set(edges).size < edges.length) return part;
      return { ...part, edges: by.method === "given" ? edges.with(0, "").with(-1, "") : edges };
    }),
  );
  const seen = entries.filter((entry) => !isRedrawn(entry, entries));
  // Sizes say what colour a layer is, and its name is wanted only to tell it from another.
  const needsName = ({ legends }: Entry) =>
    legends.every(({ type }) => type === "sizes" && seen.length > 1);
  const plain = seen.flatMap((entry) => {
    const { id, title, swatch } = entry;
    return swatch && needsName(entry) ? { id, words: asHeading(title), swatch } : [];
  });
  return [...new Map(scales.map((part) => [JSON.stringify(part.legend), part])).values(), ...plain];
}

/** The legend as a band above the map, in as many rows as it needs. */
export function layOutKey(parts: KeyPart[], size: Size, width: number): Block {
  const type = { size: size.text * 0.9, color: PRINT_LOOK.soft };
  const row = (blocks: Block[], align = 0.5) => flow(blocks, width, [type.size, 1], align);

  function text(words: string, style: Type, room: number): Block {
    const lines = wrap(words, style, room);
    const leading = style.size * 1.4;
    return {
      width: Math.max(0, ...lines.map((line) => widthOf(line, style))),
      height: lines.length * leading,
      draw(context, x, y) {
        for (const [at, line] of lines.entries())
          write(context, { ...style, text: line, x, y: y + leading * at + style.size * 1.05 });
      },
    };
  }

  function item(onScreen: Swatch, label: string): Block {
    const swatch = { ...onScreen, radius: onScreen.radius && onScreen.radius * size.symbols };
    const side = Math.max(2 * (swatch.radius ?? 0), swatch.shape === "point" ? 9 : 13);
    const words = text(label, type, width - side - 4);
    const height = Math.max(side + 2, words.height);
    return {
      width: side + 4 + words.width,
      height,
      draw(context, x, y) {
        drawSwatch(context, swatch, [x + side / 2, y + height / 2], GROUND.light.land);
        words.draw(context, x + side + 4, y + (height - words.height) / 2);
      },
    };
  }

  /** A bar with labels spread evenly beneath it, unless they would touch. */
  function bar(labels: string[], paint: (context: Context, x: number, length: number) => Paint) {
    const widths = labels.map((label) => widthOf(label, type));
    const [before, after] = [(widths[0] ?? 0) / 2, (widths.at(-1) ?? 0) / 2];
    const needed = (Math.max(...widths) + type.size * 0.7) * (labels.length - 1);
    const length = Math.min(Math.max(needed, type.size * 20), width - before - after);
    const thickness = type.size * 0.9;
    const block: Block = {
      width: before + length + after,
      height: thickness + type.size * 1.6,
      draw(context, x, y) {
        const left = x + before;
        context.fillStyle = GROUND.light.land;
        context.fillRect(left, y + 1, length, thickness);
        context.save();
        paint(context, left, length)(y + 1, thickness);
        context.restore();
        for (const [at, label] of labels.entries()) {
          if (!label) continue;
          const tick = left + (length * at) / Math.max(labels.length - 1, 1);
          const [start, baseline] = [tick - (widths[at] ?? 0) / 2, y + thickness + type.size * 1.4];
          write(context, { ...type, text: label, x: start, y: baseline });
          context.fillRect(tick - 0.25, y + 1, 0.5, thickness + 2.5);
        }
      },
    };
    return { ...block, fits: needed <= length };
  }

  function scale(legend: Legend, edges?: string[]): Block {
    const { opacity = 1 } = legend;
    if (legend.type === "ramp") {
      return bar(legend.labels, (context, x, length) => (y, thickness) => {
        const ramp = context.createLinearGradient(x, 0, x + length, 0);
        for (const { at, color } of legend.stops) ramp.addColorStop(at, color);
        [context.fillStyle, context.globalAlpha] = [ramp, opacity];
        context.fillRect(x, y, length, thickness);
      });
    }
    const items = legend.items.map(({ label, ...swatch }) =>
      item({ ...swatch, opacity }, /^[a-z]+(_[a-z]+)*$/.test(label) ? inWords(label) : label),
    );
    if (!edges) return row(items);
    const steps = legend.items.slice(0, edges.length - 1);
    const stepped = bar(edges, (context, x, length) => (y, thickness) => {
      context.globalAlpha = opacity;
      for (const [at, { color }] of steps.entries()) {
        context.fillStyle = color;
        context.fillRect(x + (length * at) / steps.length, y, length / steps.length, thickness);
      }
    });
    return stepped.fits ? row([stepped, ...items.slice(steps.length)], 0) : row(items);
  }

  const scales = parts.flatMap(({ words, legend, edges }) => {
    if (!legend) return [];
    const heading = text(words, { size: type.size, weight: 600 }, width);
    return flow([heading, scale(legend, edges)], 0, [0, 2], 0);
  });
  const plain = parts.flatMap(({ words, swatch }) =>
    swatch && words.trim() ? item(swatch, words) : [],
  );
  const blocks = plain.length > 0 ? [...scales, row(plain)] : scales;
  return flow(blocks, width, [type.size * 2.5, type.size * 0.4], 0);
}

type Paint = (y: number, thickness: number) => void;

/** Sets blocks side by side, and starts a new row at `width`. `align` is 0 for their tops. */
function flow(blocks: Block[], width: number, [across, down]: [number, number], align: number) {
  const spanOf = (row: Block[]) => row.reduce((sum, it) => sum + it.width + across, -across);
  const heightOf = (row: Block[]) => Math.max(...row.map(({ height }) => height));
  const rows: Block[][] = [];
  for (const block of blocks) {
    const last = rows.at(-1);
    if (last && spanOf([...last, block]) <= width) last.push(block);
    else rows.push([block]);
  }
  return {
    width: Math.max(0, ...rows.map(spanOf)),
    height: Math.max(
      0,
      rows.reduce((sum, row) => sum + heightOf(row) + down, -down),
    ),
    draw(context: Context, left: number, top: number) {
      let y = top;
      for (const row of rows) {
        let x = left;
        for (const block of row) {
          block.draw(context, x, y + (heightOf(row) - block.height) * align);
          x += block.width + across;
        }
        y += heightOf(row) + down;
      }
    },
  };
}
