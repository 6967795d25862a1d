import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Item, View } from "vega";
import embed from "vega-embed";
import { messageOf } from "../../src/base/problem.ts";
import { Scroller } from "../ui/scroller.tsx";
import { Failed } from "../ui/status.tsx";
import { currentLook } from "./look.ts";
import {
  CLOSED,
  isOneView,
  levelRoom,
  MAX_PIXELS,
  roomFor,
  themeConfig,
  withLevelNames,
} from "./vega-drawing.ts";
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
    const level = withLevelNames(spec, element.clientWidth);
    const width = level === spec ? roomFor("x", spec) : levelRoom(spec);
    const namesFit = fitted && width > 0 && width < MAX_PIXELS;
    element.style.minWidth = `${width}px`;
    element.style.minHeight = `${roomFor("y", spec)}px`;
    const title = spec.title === label ? undefined : spec.title;
    // `usermeta` could set these options, so it is dropped.
    const prepared: object = { ...linkSelection(level), ...size, title, usermeta: undefined };
    const drawing = embed(element, prepared, {
      ...CLOSED,
      renderer: rowsOf(spec).length > MAX_SVG_MARKS ? "canvas" : "svg",
      config: themeConfig(currentLook(), { scrolls, namesFit }),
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
