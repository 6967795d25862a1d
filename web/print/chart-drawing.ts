import { isRecord } from "../../src/base/json.ts";
import { defuse, type PlotlyFigure, themeTemplate } from "../chart/plotly-figure.ts";
import type { Spec } from "../chart/vega-selection.ts";
import { inWords } from "../ui/words.ts";
import { type Box, PRINT_LOOK } from "./sheet.ts";
import { PRINT_RATIO } from "./sizes.ts";

/** A chart on paper, as dots and as shapes. It may be larger than it was asked to be. */
export interface ChartDrawing {
  picture: HTMLCanvasElement | HTMLImageElement;
  svg: string;
  /** Whether there was too little room to name every bar. */
  dropsNames?: boolean;
}

type Room = Pick<Box, "width" | "height">;

export async function drawVega(spec: Spec, room: Room, textSize: number): Promise<ChartDrawing> {
  const [{ default: embed }, { CLOSED, isOneView, namesOn, themeConfig, withLevelNames }] =
    await Promise.all([import("vega-embed"), import("../chart/vega-drawing.ts")]);
  const fitted = isOneView(spec) && { ...room, autosize: { type: "fit", contains: "padding" } };
  const [across, down] = [namesOn("x", spec), namesOn("y", spec)];
  const namesFit = Boolean(fitted) && across > 0 && across * textSize * 1.7 < room.width;
  const dropsNames = (across > 0 && !namesFit) || down * textSize * 1.2 > room.height;
  const theme = themeConfig(PRINT_LOOK, { namesFit, size: textSize });
  // Beside the chart, a legend would take half of a column.
  const legend = {
    ...theme.legend,
    ...(room.width < 500 && { orient: "top" as const, columns: 3 }),
  };
  const prepared: object = {
    ...inReadersWords(withLevelNames(spec, room.width, textSize)),
    ...fitted,
    title: undefined,
    usermeta: undefined,
  };
  const { view, finalize } = await embed(document.createElement("div"), prepared, {
    ...CLOSED,
    renderer: "svg",
    config: { ...theme, legend, padding: 2 },
  });
  try {
    return { picture: await view.toCanvas(PRINT_RATIO), svg: await view.toSVG(), dropsNames };
  } finally {
    finalize();
  }
}

/** Axes and legends are titled by their columns' names. The rows are left alone. */
function inReadersWords(spec: Spec): Spec {
  const reword = (part: unknown, key: string): unknown => {
    if (key === "title" && typeof part === "string") return inWords(part);
    if (key === "data") return part;
    if (Array.isArray(part)) return part.map((each) => reword(each, ""));
    return isRecord(part) ? inReadersWords(part) : part;
  };
  return Object.fromEntries(Object.entries(spec).map(([key, part]) => [key, reword(part, key)]));
}

export async function drawPlotly(figure: PlotlyFigure, room: Room): Promise<ChartDrawing> {
  const { default: Plotly } = await import("plotly.js-dist-min");
  const { data, layout } = defuse(figure);
  const template = themeTemplate(PRINT_LOOK);
  const plain = { data, layout: { ...layout, template, title: undefined, margin: { t: 8, r: 8 } } };
  const picture = new Image();
  picture.src = await Plotly.toImage(plain, { ...room, format: "png", scale: PRINT_RATIO });
  await picture.decode();
  const svg = await Plotly.toImage(plain, { ...room, format: "svg" });
  return { picture, svg: decodeURIComponent(svg.slice(svg.indexOf(",") + 1)) };
}
