import { Columns2, Download, Image, Palette, Scan, Table2 } from "lucide-react";
import { lazy, Suspense } from "react";
import {
  changeLayer,
  endSwipe,
  moveLayer,
  removeLayer,
  replay,
  startSwipe,
} from "../../../src/map/edits.ts";
import { extentOf } from "../../../src/map/extent.ts";
import type { ThreadLayer } from "../../../src/wire/map.ts";
import { notify } from "../../store/toasts.ts";
import { currentThread, useThread } from "../../threads/current.ts";
import { IconButton } from "../../ui/button.tsx";
import { Menu, MenuItem } from "../../ui/menu.tsx";
import { Popover } from "../../ui/popover.tsx";
import { Loading } from "../../ui/status.tsx";
import { DownloadItems } from "../../values/download.tsx";
import { LayerSymbol } from "../render/legend-view.tsx";
import type { ThreadEntry } from "../scene.ts";
import { LayerRow } from "./layer-row.tsx";

const StyleEditor = lazy(() => import("./style-editor.tsx"));

/** One of the thread's own layers or images. `entries` is all of them, lowest first. */
export function ThreadRow({ entry, entries }: { entry: ThreadEntry; entries: ThreadEntry[] }) {
  const { id, title, value, look, swatch, legends } = entry;
  const past = useThread(({ viewedTurn }) => viewedTurn !== null);
  const thread = currentThread();
  const { map } = thread;
  const extent = extentOf(value);
  const change = (fields: Partial<ThreadLayer>, stepName?: string) =>
    map.edit(changeLayer(id, fields), stepName);
  const remove = () => {
    const before = map.state.intent;
    map.edit(removeLayer(id));
    const run = () => map.edit(replay(removeLayer(id)(before), before));
    notify(`Removed ${title} from the map.`, { label: "Undo", run });
  };
  return (
    <LayerRow
      entry={entry}
      symbol={swatch ? <LayerSymbol swatch={swatch} legends={legends} /> : <Image />}
      place={entries.indexOf(entry)}
      siblings={entries.length}
      onChange={change}
      onMove={(places) => map.edit(moveLayer(id, places))}
      onRemove={remove}
    >
      {extent && (
        <IconButton small icon={Scan} label="Zoom to" onClick={() => map.zoomTo(extent)} />
      )}
      {look && (
        <>
          <IconButton small icon={Table2} label="Open table" onClick={() => thread.inspect(id)} />
          <Popover
            label={`Style of ${title}`}
            side="bottom"
            align="start"
            trigger={<IconButton small icon={Palette} label="Restyle" disabled={past} />}
          >
            <Suspense fallback={<Loading>Loading</Loading>}>
              <StyleEditor value={value} look={look} />
            </Suspense>
          </Popover>
        </>
      )}
      {value.image && <SwipeButton entry={entry} entries={entries} />}
      {value.hash && (
        <Menu align="start" trigger={<IconButton small icon={Download} label="Download" />}>
          <DownloadItems value={value} />
        </Menu>
      )}
    </LayerRow>
  );
}

function SwipeButton({ entry, entries }: { entry: ThreadEntry; entries: ThreadEntry[] }) {
  const swipe = useThread(({ map }) => map.intent["plumbline:swipe"]);
  const others = entries.filter((other) => other !== entry && other.value.image);
  if (swipe?.left === entry.id || swipe?.right === entry.id) {
    const end = () => currentThread().map.edit(endSwipe);
    return <IconButton small icon={Columns2} label="Stop swiping" aria-pressed onClick={end} />;
  }
  if (others.length === 0) return null;
  return (
    <Menu align="start" trigger={<IconButton small icon={Columns2} label="Swipe against" />}>
      {others.map((other) => {
        // The earlier date goes on the left.
        const [left, right] = other.detail < entry.detail ? [other, entry] : [entry, other];
        const start = () => currentThread().map.edit(startSwipe(left.id, right.id));
        return (
          <MenuItem key={other.id} hint={other.detail} onSelect={start}>
            {other.title}
          </MenuItem>
        );
      })}
    </Menu>
  );
}
