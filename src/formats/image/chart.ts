import type { TopLevelSpec } from "vega-lite";
import { DATA_COLORS } from "../../map/chart-theme.ts";

export interface ChartPicture {
  /** Vega-Lite, with its rows. */
  spec: object;
  credits: string[];
}

const SIZE = { width: 720, height: 400 };
const CREDIT_PIXELS = 14;
/** As many words as fit under the chart. */
const CREDIT_LINE = /\S.{0,125}(?=\s|$)|\S{126}/g;
/** Twice the size on screen, for print. */
const DOTS_PER_INCH = 144;

/** Runs in a worker. The sources are written under the chart. */
export async function drawChart({ spec, credits }: ChartPicture): Promise<Uint8Array> {
  const [vega, { compile }, { default: sharp }] = await Promise.all([
    import("vega"),
    import("vega-lite"),
    import("sharp"),
  ]);
  const logger = vega.logger(vega.None);
  const config = {
    ...DATA_COLORS,
    background: "white",
    padding: 16,
    view: {
      continuousWidth: SIZE.width,
      continuousHeight: SIZE.height,
      discreteWidth: SIZE.width,
      stroke: null,
    },
    axis: { labelFontSize: 12, titleFontSize: 13, gridColor: "#e8e8e8" },
    axisXDiscrete: { labelAngle: -40 },
    legend: { labelFontSize: 12, titleFontSize: 13 },
    title: { anchor: "start", fontSize: 17, offset: 12 },
  } as const;
  const chart = compile(spec as TopLevelSpec, { config, logger }).spec;
  const refuse = () => Promise.reject(new Error("A chart cannot load anything."));
  const loader = { load: refuse, sanitize: refuse, http: refuse, file: refuse };
  const draw = async (drawn: typeof chart) => {
    const view = new vega.View(vega.parse(drawn), { renderer: "none", loader, logger });
    const svg = await view.toSVG().finally(() => view.finalize());
    return sharp(Buffer.from(svg), { density: DOTS_PER_INCH })
      .png()
      .toBuffer({ resolveWithObject: true });
  };

  const picture = await draw(chart);
  if (credits.length === 0) return picture.data;
  const text = credits.flatMap((credit) => `Source: ${credit}`.match(CREDIT_LINE) ?? []);
  const mark = {
    text: { value: text },
    fill: { value: "#555" },
    baseline: { value: "top" as const },
    lineHeight: { value: CREDIT_PIXELS },
  };
  const footer = await draw({
    padding: { left: 16, right: 16, top: 0, bottom: 12 },
    marks: [{ type: "text", encode: { enter: mark } }],
  });
  const { width, height } = picture.info;
  return sharp(picture.data)
    .extend({
      bottom: footer.info.height,
      right: Math.max(0, footer.info.width - width),
      background: "white",
    })
    .composite([{ input: footer.data, left: 0, top: height }])
    .png()
    .toBuffer();
}
