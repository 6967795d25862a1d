import { useState } from "react";
import type { MapIntent } from "../../src/wire/map.ts";
import { Divider, useSplit } from "./divider.tsx";
import { NASA_SPLIT, type NasaScene } from "./nasa/scene.ts";
import { LENS_RADIUS, type Reveal } from "./render/split.ts";
import { describeSide, type Entry, IMAGE_SPLIT } from "./scene.ts";

interface Compared {
  intent: MapIntent;
  swiped?: [left: Entry, right: Entry];
  nasa?: NasaScene;
}

/** Two sides of a map, and where the second shows. */
export interface Comparison {
  splitId: string;
  reveal: Reveal;
  sides: string[];
  /** The same, as dates alone where the layers are alike. */
  labels: string[];
}

function nameSides(sides: Entry[][]): Pick<Comparison, "sides" | "labels"> {
  const named = (nameOf: (entry: Entry) => string) => sides.map((it) => describeSide(it, nameOf));
  const full = named(({ title, detail }) => `${title} ${detail}`.trim());
  const [titles, dates] = [named(({ title }) => title), named(({ detail }) => detail)];
  return { sides: full, labels: titles[0] === titles[1] && dates[0] !== dates[1] ? dates : full };
}

export function comparisonsOf({ intent, swiped, nasa }: Compared): Comparison[] {
  const comparisons: Comparison[] = [];
  if (swiped) {
    const x = (intent["plumbline:swipe"]?.value ?? 50) / 100;
    const sides = nameSides(swiped.map((side) => [side]));
    comparisons.push({ splitId: IMAGE_SPLIT, reveal: { mode: "swipe", x }, ...sides });
  }
  if (nasa?.compare) {
    const share = nasa.compare.value / 100;
    const reveals = {
      swipe: { mode: "swipe", x: share },
      spy: { mode: "spy", x: 0.5, y: 0.5 },
      opacity: { mode: "opacity", share },
    } as const;
    const sides = nameSides(nasa.sides.map(({ entries }) => entries));
    comparisons.push({ splitId: NASA_SPLIT, reveal: reveals[nasa.compare.mode], ...sides });
  }
  return comparisons;
}

export function describeComparison({ reveal, sides: [a, b] }: Comparison): string {
  if (reveal.mode === "swipe") return `Left: ${a}. Right: ${b}.`;
  if (reveal.mode === "spy") return `Outside the circle: ${a}. Inside: ${b}.`;
  return `${a}, blended with ${Math.round(reveal.share * 100)}% of ${b}.`;
}

/** For a map that is only read: moving a divider changes nothing that is stored. */
export function Comparisons(compared: Compared) {
  return comparisonsOf(compared).map((each) => <Compare key={each.splitId} {...each} />);
}

function Compare({ splitId, reveal: first, labels: [left, right] }: Comparison) {
  const [reveal, setReveal] = useState(first);
  useSplit(splitId, reveal);
  if (reveal.mode === "opacity") return null;
  if (reveal.mode === "swipe") {
    const onChange = (value: number) => setReveal({ mode: "swipe", x: value / 100 });
    return <Divider value={reveal.x * 100} {...{ onChange, left, right }} />;
  }
  return (
    <div className="map-lens" style={{ left: "50%", top: "50%", width: 2 * LENS_RADIUS }}>
      <span className="map-side-label">{right}</span>
    </div>
  );
}
