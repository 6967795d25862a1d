import { useEffect, useEffectEvent, useRef, useState } from "react";
import { type Item, loader, type View } from "vega";
import embed, { type Config } from "vega-embed";
import { isRecord } from "../../src/base/json.ts";
import { messageOf } from "../../src/base/problem.ts";
import { DATA_COLORS } from "../../src/map/chart-theme.ts";
import { Scroller } from "../ui/scroller.tsx";
import { Failed } from "../ui/status.tsx";
import { currentLook } from "./look.ts";
import { linkSelection, rowsBehind, rowsOf, SELECTED, type Spec } from "./vega-selection.ts";
import "./chart.css";

export interface VegaChartProps {
  /** Its accessible name. A title that only repeats it is not drawn. */
  label: string;
  /** Vega-Lite, with its rows in `data.values`. */
  spec: Spec;
  /** The theme that the page has now. A change draws the chart again. */
  theme: "light" | "dark";
  /** Row numbers. The marks of other rows fade. */
  selected?: number[];
  onSelect?: (rows: number[]) => void;
}

/** Past this a canvas is much quicker, though a screen reader cannot read its marks. */
const MAX_SVG_MARKS = 3000;
const NAME_PIXELS = 18;
const BAR_PIXELS = 8;
/** About the longest canvas that browsers draw. Past it, some names are left out. */
const MAX_PIXELS = 16_000;

function encodingOf({ encoding }: Spec): Spec {
  return isRecord(encoding) ? encoding : {};
}

/** Vega-Lite can fit only a single view to its frame. */
function isOneView(spec: Spec): boolean {
  const isFaceted = ["facet", "row", "column"].some((channel) => channel in encodingOf(spec));
  return ("mark" in spec || "layer" in spec) && !isFaceted;
}

/** The pixels that keep an axis's names from overlapping. The chart scrolls if it must. */
function roomFor(axis: "x" | "y", spec: Spec): number {
  const namesIn = (name: string) => {
    const channel = encodingOf(spec)[name];
    if (!isRecord(channel) || channel.type !== "nominal") return 0;
    return new Set(rowsOf(spec).map((row) => row[String(channel.field)])).size;
  };
  const step = Math.max(NAME_PIXELS, BAR_PIXELS * namesIn(`${axis}Offset`));
  return namesIn(axis) && Math.min(namesIn(axis) * step + 70, MAX_PIXELS);
}

/** A chart that scrolls has its scale on top, where it is seen first. */
function themeConfig(scrolls: boolean): Config {
  const { font, ink, soft, line, axis } = currentLook();
  const text = { labelColor: soft, titleColor: soft, labelFontSize: 11.5, titleFontSize: 12 };
  return {
    font,
    background: "transparent",
    view: { stroke: null },
    mark: { ...DATA_COLORS.mark, tooltip: true },
    text: { color: ink },
    bar: { cornerRadiusEnd: 2 },
    title: { color: ink, subtitleColor: soft, anchor: "start", fontSize: 13, fontWeight: 600 },
    axis: {
      ...text,
      titleFontWeight: 500,
      titlePadding: 10,
      gridColor: line,
      domainColor: axis,
      tickColor: axis,
    },
    axisQuantitative: { tickCount: 6 },
    axisDiscrete: { labelOverlap: true },
    axisX: { orient: scrolls ? "top" : "bottom" },
    legend: text,
    header: text,
    range: DATA_COLORS.range,
  };
}

/** A spec may name no address to load from, or to link to. */
const closedLoader = {
  ...loader(),
  sanitize: () => Promise.reject(new Error("Charts load nothing from elsewhere.")),
};

export default function VegaChart({ label, spec, theme, selected, onSelect }: VegaChartProps) {
  const frame = useRef<HTMLElement>(null);
  const [view, setView] = useState<View>();
  const [failure, setFailure] = useState<string>();

  const onClick = useEffectEvent((extend: boolean, item?: Item | null) => {
    const rows = item ? rowsBehind(item, spec) : [];
    onSelect?.([...new Set([...(extend ? (selected ?? []) : []), ...rows])]);
  });

  useEffect(() => {
    if (!frame.current) return;
    const element = frame.current.appendChild(document.createElement("div"));
    const fitted = isOneView(spec);
    const size = fitted && {
      width: "container",
      height: "container",
      autosize: { type: "fit", contains: "padding" },
    };
    const scrolls = roomFor("y", spec) > frame.current.clientHeight;
    element.style.minWidth = `${roomFor("x", spec)}px`;
    element.style.minHeight = `${roomFor("y", spec)}px`;
    const title = spec.title === label ? undefined : spec.title;
    // `usermeta` could set these options, so it is dropped.
    const prepared: object = { ...linkSelection(spec), ...size, title, usermeta: undefined };
    const drawing = embed(element, prepared, {
      mode: "vega-lite",
      // Interprets expressions, since the content security policy forbids compiling them.
      ast: true,
      actions: false,
      defaultStyle: false,
      renderer: rowsOf(spec).length > MAX_SVG_MARKS ? "canvas" : "svg",
      config: themeConfig(scrolls),
      loader: closedLoader,
      tooltip: { theme },
    });
    const resizing = new ResizeObserver(async () => {
      const { view } = await drawing;
      view.signal("width", element.clientWidth).signal("height", element.clientHeight).runAsync();
    });
    drawing.then(
      ({ view }) => {
        view.addEventListener("click", (event, item) =>
          onClick("shiftKey" in event && event.shiftKey, item),
        );
        if (fitted) resizing.observe(element);
        setView(view);
      },
      (error: unknown) => setFailure(messageOf(error)),
    );
    return () => {
      element.remove();
      drawing.then(
        ({ finalize }) => {
          resizing.disconnect();
          finalize();
        },
        () => {},
      );
    };
  }, [spec, label, theme]);

  useEffect(() => {
    const lookup = selected?.length ? Object.fromEntries(selected.map((row) => [row, true])) : null;
    view?.signal(SELECTED, lookup).runAsync();
  }, [view, selected]);

  if (failure) {
    return <Failed>This chart could not be drawn. {failure}</Failed>;
  }
  return <Scroller ref={frame} className="chart" label={label} />;
}
