import { Printer } from "lucide-react";
import { lazy } from "react";
import { create } from "zustand";
import type { Bbox, Value } from "../../src/wire/values.ts";
import { IconButton } from "../ui/button.tsx";

const MapFigure = lazy(() => import("./map-figure.tsx"));
const ChartFigure = lazy(() => import("./chart-figure.tsx"));

/** Kept apart from the buttons, which go when a phone is turned and the layout changes. */
const useSubject = create<{ view?: Bbox; value?: Value }>(() => ({}));

export function PrintDialog() {
  const { view, value } = useSubject();
  const close = () => useSubject.setState({}, true);
  if (view) return <MapFigure view={view} onClose={close} />;
  return value && <ChartFigure value={value} onClose={close} />;
}

export function PrintMap({ viewNow }: { viewNow(): Bbox }) {
  const open = () => useSubject.setState({ view: viewNow() });
  return (
    <IconButton icon={Printer} label="Make a map for print" tooltipSide="left" onClick={open} />
  );
}

export function PrintChart({ value }: { value: Value }) {
  const open = () => useSubject.setState({ value });
  return <IconButton icon={Printer} label="Make a chart for print" onClick={open} />;
}
