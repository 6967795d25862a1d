import { ChevronsLeftRight } from "lucide-react";
import { Slider } from "radix-ui";
import { type ReactNode, useEffect, useRef } from "react";
import { useMap } from "./render/map-view.tsx";
import { type Reveal, Split } from "./render/split.ts";
import "./divider.css";

/** Reveals side B of the `splitFragment` with this id, for as long as the caller is mounted. */
export function useSplit(id: string, reveal: Reveal): void {
  const map = useMap();
  const split = useRef<Split>(null);
  useEffect(() => {
    const created = new Split(map, id);
    split.current = created;
    return () => created.remove();
  }, [map, id]);
  useEffect(() => split.current?.reveal(reveal));
}

interface DividerProps {
  /** From 0 at the map's left edge to 100 at its right. */
  value: number;
  onChange: (value: number) => void;
  left: ReactNode;
  right: ReactNode;
}

export function Divider({ value, onChange, left, right }: DividerProps) {
  return (
    <div className="map-divider">
      <div className="map-divider-line" style={{ left: `${value}%` }}>
        <span className="map-side-label" data-side="left">
          {left}
        </span>
        <span className="map-side-label" data-side="right">
          {right}
        </span>
      </div>
      <Slider.Root
        className="map-divider-track"
        value={[value]}
        onValueChange={([moved = value]) => onChange(moved)}
      >
        <Slider.Thumb className="map-divider-thumb" aria-label="Divider">
          <ChevronsLeftRight />
        </Slider.Thumb>
      </Slider.Root>
    </div>
  );
}
