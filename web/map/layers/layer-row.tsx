import { ArrowDown, ArrowUp, Eye, EyeOff, Trash2, TriangleAlert } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useState } from "react";
import { useThread } from "../../threads/current.ts";
import { IconButton } from "../../ui/button.tsx";
import { Spinner } from "../../ui/status.tsx";
import { LegendView } from "../render/legend-view.tsx";
import { useMap } from "../render/map-view.tsx";
import type { Entry } from "../scene.ts";

interface LayerRowProps {
  entry: Entry;
  symbol: ReactNode;
  /** Its place among `siblings`, from 0 at the bottom. */
  place: number;
  siblings: number;
  onChange: (change: { visible?: boolean; opacity?: number }, stepName?: string) => void;
  onMove: (places: number) => void;
  onRemove: () => void;
  /** Buttons that only this kind of layer has. */
  children?: ReactNode;
}

/** One layer and its legend. Its title opens its controls. */
export function LayerRow(props: LayerRowProps) {
  const { entry, symbol, place, siblings, onChange, onMove, onRemove, children } = props;
  const { id, title, detail, visible, opacity, legends, warning } = entry;
  const [open, setOpen] = useState(false);
  const past = useThread(({ viewedTurn }) => viewedTurn !== null);
  const loading = useIsLoading(visible && !entry.failed ? entry.sourceId : undefined);
  const percent = Math.round(opacity * 100);
  const remove = ({ currentTarget }: MouseEvent) => {
    // The button is about to go, and the keyboard's place with it.
    currentTarget.closest("section")?.querySelector("button")?.focus();
    onRemove();
  };
  return (
    <li className="map-layer" data-layer={id} data-hidden={!visible || undefined}>
      <div className="map-layer-heading">
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className="map-layer-symbol">{loading ? <Spinner /> : symbol}</span>
          <span className="grow">
            <span className="map-layer-title">{title}</span> <span className="hint">{detail}</span>
          </span>
        </button>
        <IconButton
          small
          icon={visible ? Eye : EyeOff}
          label={`${visible ? "Hide" : "Show"} ${title}`}
          onClick={() => onChange({ visible: !visible })}
        />
      </div>
      {visible && entry.note && <p className="hint">{entry.note}</p>}
      {visible && warning && (
        <p className="map-layer-warning">
          <TriangleAlert /> {warning}
        </p>
      )}
      {visible &&
        legends.map((legend) => (
          <LegendView key={legend.type + legend.title} legend={legend} under={title} />
        ))}
      {open && (
        <div className="map-layer-controls">
          <label className="row hint">
            Opacity
            <input
              type="range"
              className="grow"
              step={5}
              value={percent}
              onChange={({ target }) =>
                onChange({ opacity: target.valueAsNumber / 100 }, `opacity ${id}`)
              }
            />
            <span aria-hidden="true">{percent}%</span>
          </label>
          <div className="map-layer-buttons">
            {children}
            <span className="grow" />
            {[
              { icon: ArrowUp, label: "Move up", places: 1 },
              { icon: ArrowDown, label: "Move down", places: -1 },
            ].map(({ places, ...button }) => {
              const stuck = place + places < 0 || place + places >= siblings;
              // Disabling the button under the keyboard would drop its focus.
              const move = () => stuck || onMove(places);
              return (
                <IconButton key={places} small {...button} aria-disabled={stuck} onClick={move} />
              );
            })}
            <IconButton small icon={Trash2} label="Remove" disabled={past} onClick={remove} />
          </div>
        </div>
      )}
    </li>
  );
}

function useIsLoading(sourceId: string | undefined): boolean {
  const map = useMap();
  const [loading, setLoading] = useState(false);
  useEffect(() => {
    if (sourceId === undefined) return;
    const check = () => setLoading(!!map.getSource(sourceId) && !map.isSourceLoaded(sourceId));
    const subscriptions = [
      map.on("sourcedataloading", check),
      map.on("sourcedata", check),
      map.on("idle", check),
    ];
    return () => {
      for (const subscription of subscriptions) subscription.unsubscribe();
      setLoading(false);
    };
  }, [map, sourceId]);
  return loading;
}
