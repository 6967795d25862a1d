import { useEffect, useState } from "react";
import type { Compare } from "../../../src/geoui/standard.ts";
import { currentThread } from "../../threads/current.ts";
import { Divider, useSplit } from "../divider.tsx";
import { useMap } from "../render/map-view.tsx";
import { LENS_RADIUS } from "../render/split.ts";
import { describeSide, type Entry } from "../scene.ts";
import { changeCompare } from "./edits.ts";
import { NASA_SPLIT, type NasaScene } from "./scene.ts";

const CENTRE = { x: 0.5, y: 0.5 };

/** Side B against side A: beyond a divider, within a lens, or blended. */
export default function NasaCompare({ scene, compare }: { scene: NasaScene; compare: Compare }) {
  const { mode, value } = compare;
  const lens = useLens(mode === "spy");
  const reveals = {
    swipe: { mode: "swipe", x: value / 100 },
    spy: { mode: "spy", ...lens },
    opacity: { mode: "opacity", share: value / 100 },
  } as const;
  useSplit(NASA_SPLIT, reveals[mode]);

  // The dates are those of the images, which may not be the ones asked for.
  const nameOf = ({ title, detail }: Entry) => detail || title;
  const [a, b] = scene.sides.map(
    ({ name, entries }) => `${name} · ${describeSide(entries, nameOf)}`,
  );
  if (mode === "opacity") return null;
  if (mode === "swipe") {
    const move = (to: number) => currentThread().map.look(changeCompare({ value: to }));
    return <Divider value={value} onChange={move} left={a} right={b} />;
  }
  const place = { left: `${lens.x * 100}%`, top: `${lens.y * 100}%`, width: 2 * LENS_RADIUS };
  return (
    <div className="map-lens" style={place}>
      <span className="map-side-label">{b}</span>
    </div>
  );
}

/** It follows a mouse. For touch and keys it stays in the centre, and the map moves beneath it. */
function useLens(following: boolean): typeof CENTRE {
  const map = useMap();
  const [at, setAt] = useState(CENTRE);
  useEffect(() => {
    if (!following) return;
    const container = map.getContainer();
    return map.on("mousemove", ({ point: { x, y } }) =>
      setAt({ x: x / container.clientWidth, y: y / container.clientHeight }),
    ).unsubscribe;
  }, [map, following]);
  return at;
}
