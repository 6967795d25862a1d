import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { firstMoment, formatDateTime, parseTime } from "../../../src/geoui/time.ts";
import { stepTime } from "../../../src/map/gibs-time.ts";
import type { GibsLayer } from "../../../src/wire/gibs.ts";
import { currentThread } from "../../threads/current.ts";
import { IconButton } from "../../ui/button.tsx";
import { setTime } from "./edits.ts";
import type { Side } from "./scene.ts";

/** The top layer that shows and has dates: the one whose images the arrows step through. */
export function leadingLayer({ entries }: Side): GibsLayer | undefined {
  return entries.findLast(({ visible, layer }) => visible && layer?.dated)?.layer;
}

export function TimeControl({ side, named }: { side: Side; named: boolean }) {
  const [typed, setTyped] = useState<string>();
  const layer = leadingLayer(side);
  if (!layer) return null;
  const subdaily = layer.periods.some((period) => period.includes("/PT"));
  const shown = formatDateTime(firstMoment(side.time)).slice(0, subdaily ? 16 : 10);
  const of = named ? ` of side ${side.name}` : "";
  const go = (time: string) =>
    currentThread().map.edit(setTime(side.name, time), `time ${side.name}`);
  const type = (text: string) => {
    const time = subdaily ? `${text}:00Z` : text;
    // A year is typed a digit at a time, and passes through 0002 on its way to 2020.
    const whole = parseTime(time) !== undefined && time >= "1900";
    setTyped(whole ? undefined : text);
    if (whole) go(time);
  };
  const arrow = (direction: 1 | -1) => {
    const time = stepTime(layer, side.time, direction);
    return (
      <IconButton
        small
        icon={direction === 1 ? ChevronRight : ChevronLeft}
        label={`${direction === 1 ? "Next" : "Previous"} image${of}`}
        aria-disabled={!time}
        onClick={() => time && go(time)}
      />
    );
  };
  return (
    <div className="map-time">
      {named && <span className="eyebrow">{side.name}</span>}
      {arrow(-1)}
      <input
        type={subdaily ? "datetime-local" : "date"}
        aria-label={`Date${of}, in UTC`}
        value={typed ?? shown}
        onChange={({ target }) => type(target.value)}
        onBlur={() => setTyped(undefined)}
      />
      {subdaily && <span className="hint">UTC</span>}
      {arrow(1)}
    </div>
  );
}
