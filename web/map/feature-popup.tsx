import { ChevronRight, Table2, X } from "lucide-react";
import { useState } from "react";
import { messageOf } from "../../src/base/problem.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Loading, Notice } from "../ui/status.tsx";
import { useFixed } from "../values/content.ts";
import { Fields, MapPopup, type Pick, usePicking } from "./render/popup.tsx";
import type { ThreadEntry } from "./scene.ts";

/** Shows the row behind a clicked feature, and selects it. Ctrl or ⌘ adds to the selection. */
export function FeaturePopup({ entries }: { entries: ThreadEntry[] }) {
  const [{ picks, index }, setShown] = useState({ picks: [] as Pick[], index: 0 });
  const pick = picks[index];
  const entry = entries.find(({ id, visible }) => visible && id === pick?.layerId);

  function show(next: Pick[], at = 0): void {
    const chosen = next[at];
    setShown({ picks: next, index: at });
    // Closing a pop-up lets go of its row, but never of a selection made elsewhere.
    const { name, rows } = currentThread().state.selection ?? {};
    const ours = pick && name === pick.layerId && String(rows) === String(pick.row);
    if (chosen || ours)
      currentThread().select(chosen ? { name: chosen.layerId, rows: [chosen.row] } : null);
  }

  usePicking((next, adding) => {
    const [top] = next;
    if (!adding || !top) return show(next);
    setShown({ picks: [], index: 0 });
    toggleRow(top);
  });

  if (!pick || !entry) return null;
  return (
    <MapPopup at={pick.at}>
      <Row pick={pick} title={entry.title} onClose={() => show([])} />
      <footer className="row map-popup-actions">
        <Button
          small
          variant="quiet"
          icon={Table2}
          onClick={() => currentThread().inspect(pick.layerId)}
        >
          Show in table
        </Button>
        {picks.length > 1 && (
          <Button small variant="quiet" onClick={() => show(picks, (index + 1) % picks.length)}>
            {index + 1} of {picks.length} here <ChevronRight />
          </Button>
        )}
      </footer>
    </MapPopup>
  );
}

function toggleRow({ layerId: name, row }: Pick): void {
  const { selection } = currentThread().state;
  const rows = selection?.name === name ? selection.rows : [];
  currentThread().select({
    name,
    rows: rows.includes(row) ? rows.filter((n) => n !== row) : [...rows, row],
  });
}

function Row({ pick, title, onClose }: { pick: Pick; title: string; onClose: () => void }) {
  const { data, error } = useFixed("POST /threads/:id/values/:name/rows", {
    id: useThread((state) => state.id),
    name: pick.layerId,
    json: { rowNumbers: [pick.row] },
  });
  const row = data?.rows[0];
  const { name, ...rest } = row ?? {};
  const named = typeof name === "string" && name !== "";
  return (
    <div role="dialog" aria-label={title} aria-live="polite">
      <header className="map-popup-heading">
        <div className="grow">
          <h3>{named ? name : `Row ${(pick.row + 1).toLocaleString("en-US")}`}</h3>
          <p className="hint truncate">{title}</p>
        </div>
        <IconButton small icon={X} label="Close the pop-up" onClick={onClose} />
      </header>
      {row && <Fields row={named ? rest : row} />}
      {error && <Notice tone="danger">{messageOf(error)}</Notice>}
      {!data && !error && <Loading>Reading the row</Loading>}
    </div>
  );
}
