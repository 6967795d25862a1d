import { ChevronDown, Layers, Redo2, Satellite, Undo2 } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useWorkbench } from "../../client/queries.ts";
import { currentThread, useThread } from "../../threads/current.ts";
import { IconButton } from "../../ui/button.tsx";
import { Popover } from "../../ui/popover.tsx";
import { Loading } from "../../ui/status.tsx";
import { ROOMY_WIDTH } from "../follow-viewport.tsx";
import { LegendView } from "../render/legend-view.tsx";
import { useMap } from "../render/map-view.tsx";
import type { Scene } from "../use-scene.ts";
import { ThreadRow } from "./thread-row.tsx";
import "./layer-card.css";

const NasaRows = lazy(() => import("../nasa/rows.tsx"));
const NasaSearch = lazy(() => import("../nasa/search.tsx"));

/** The layer list and the legend, as one. */
export function LayerCard({ scene: { entries, nasa, drawn } }: { scene: Scene }) {
  const map = useMap();
  const [chosen, setOpen] = useState<boolean>();
  const canUndo = useThread(({ map }) => map.canUndo);
  const canRedo = useThread(({ map }) => map.canRedo);
  const total = [...entries, ...(nasa?.sides.flatMap((side) => side.entries) ?? [])].length;
  const open = chosen ?? (total > 0 && map.getContainer().clientWidth >= ROOMY_WIDTH);
  // Where the card starts closed for want of room, colours must still not go unexplained.
  const [peek] = open || chosen === false ? [] : drawn.filter(({ legends }) => legends.length > 0);
  return (
    <section className="card map-layers" aria-label="Layers" data-open={open}>
      <header>
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Layers /> Layers {total > 0 && <span className="hint">{total}</span>} <ChevronDown />
        </button>
        {(canUndo || canRedo) && (
          <>
            <IconButton
              small
              icon={Undo2}
              label="Undo"
              aria-disabled={!canUndo}
              onClick={() => currentThread().map.undo()}
            />
            <IconButton
              small
              icon={Redo2}
              label="Redo"
              aria-disabled={!canRedo}
              onClick={() => currentThread().map.redo()}
            />
          </>
        )}
        <AddNasaLayer />
      </header>
      {peek?.legends[0] && <LegendView legend={peek.legends[0]} />}
      {peek?.note && <p className="hint map-peek-note">{peek.note}</p>}
      <div className="map-layer-list" hidden={!open}>
        {total === 0 && (
          <p className="hint map-layers-empty">
            Nothing here yet. Ask about a place, drop a file, or draw on the map.
          </p>
        )}
        <ul>
          {entries.toReversed().map((entry) => (
            <ThreadRow key={entry.id} entry={entry} entries={entries} />
          ))}
        </ul>
        <Suspense>{nasa && <NasaRows scene={nasa} />}</Suspense>
      </div>
    </section>
  );
}

function AddNasaLayer() {
  const [open, setOpen] = useState(false);
  const reachable = Boolean(useWorkbench().data?.gibsUrl);
  const past = useThread(({ viewedTurn }) => viewedTurn !== null);
  if (!reachable || past) return null;
  return (
    <Popover
      label="Add a NASA layer"
      align="start"
      open={open}
      onOpenChange={setOpen}
      trigger={<IconButton small icon={Satellite} label="Add a NASA layer" />}
    >
      <Suspense fallback={<Loading>Loading</Loading>}>
        <NasaSearch onAdded={() => setOpen(false)} />
      </Suspense>
    </Popover>
  );
}
