import { createContext, use } from "react";
import type { Theme } from "../../../src/map/look.ts";
import type { SharePageData } from "../../../src/wire/shares.ts";
import type PlotlyChart from "../../chart/plotly-chart.tsx";
import type { Selection } from "../../threads/state.ts";

/** What every part of a share page reads. */
export interface Reading extends SharePageData {
  theme: Theme;
  /** Only in the build for shares that hold one of its charts. */
  Plotly?: typeof PlotlyChart;
  /** The rows that stand out on the map. */
  lit?: Selection;
  light(rows?: Selection): void;
}

export const ReadingContext = createContext<Reading | null>(null);

export function useReading(): Reading {
  const reading = use(ReadingContext);
  if (!reading) throw new Error("useReading must be used inside a share page.");
  return reading;
}
