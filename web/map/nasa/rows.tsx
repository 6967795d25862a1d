import { ChartLine, Palette, Satellite } from "lucide-react";
import type { LayerRef } from "../../../src/geoui/intent.ts";
import type { RasterStyling } from "../../../src/geoui/standard.ts";
import { changed, moved } from "../../../src/map/edits.ts";
import { PALETTES } from "../../../src/map/gibs-colors.ts";
import { scalesOf } from "../../../src/wire/gibs.ts";
import { currentThread } from "../../threads/current.ts";
import { IconButton } from "../../ui/button.tsx";
import { Field } from "../../ui/field.tsx";
import { humanize } from "../../ui/format.ts";
import { Popover } from "../../ui/popover.tsx";
import { Choice } from "../layers/choice.tsx";
import { LayerRow } from "../layers/layer-row.tsx";
import { viewOf } from "../render/camera.ts";
import { useMap } from "../render/map-view.tsx";
import { changeCompare, changeSide, restyleLayer, setChart } from "./edits.ts";
import type { NasaEntry, NasaScene, Side } from "./scene.ts";

/** The NASA layers of the card, by side when the map compares. */
export default function NasaRows({ scene: { sides, compare } }: { scene: NasaScene }) {
  return sides.map((side) => (
    <div key={side.name} className="map-side">
      {compare && (
        <button
          type="button"
          className="eyebrow"
          title="New layers go on the chosen side"
          aria-pressed={compare.active_side === side.name}
          onClick={() => currentThread().map.look(changeCompare({ active_side: side.name }))}
        >
          Side {side.name}
        </button>
      )}
      <ul>
        {side.entries.toReversed().map((entry) => (
          <NasaRow key={entry.id} entry={entry} side={side} />
        ))}
      </ul>
    </div>
  ));
}

function NasaRow({ entry, side }: { entry: NasaEntry; side: Side }) {
  const map = useMap();
  const { id, title, layer } = entry;
  const edit = (change: (layers: LayerRef[]) => LayerRef[], stepName?: string) =>
    currentThread().map.edit(changeSide(side.name, change), stepName);
  const restyle = (styling: RasterStyling) =>
    currentThread().map.edit(restyleLayer(id, styling), `style ${id}`);
  const chart = () =>
    currentThread().map.edit(setChart({ layer: id, area: viewOf(map), autoload: true }));
  const [scale] = scalesOf(layer?.colormaps ?? []);
  return (
    <LayerRow
      entry={entry}
      symbol={<Satellite />}
      place={side.entries.indexOf(entry)}
      siblings={side.entries.length}
      onChange={(change, name) => edit((layers) => changed<LayerRef>(layers, id, change), name)}
      onMove={(places) => edit((layers) => moved(layers, id, places))}
      onRemove={() => edit((layers) => layers.filter((ref) => ref.id !== id))}
    >
      {scale && (
        <Popover
          label={`Style of ${title}`}
          align="start"
          trigger={<IconButton small icon={Palette} label="Restyle" />}
        >
          <StylingForm
            styling={entry.styling ?? { squash: false }}
            units={scale.units}
            onChange={restyle}
          />
        </Popover>
      )}
      {scale && layer?.dated && (
        <IconButton small icon={ChartLine} label="Chart this view over time" onClick={chart} />
      )}
    </LayerRow>
  );
}

interface StylingFormProps {
  styling: RasterStyling;
  units: string | undefined;
  onChange: (styling: RasterStyling) => void;
}

const PALETTE_OPTIONS = Object.keys(PALETTES).map(
  (id) => [id, humanize(id.replace("cb_safe", "colour-blind safe"))] as const,
);

function StylingForm({ styling, units, onChange }: StylingFormProps) {
  const limit = (end: "min" | "max", label: string) => (
    <Field label={units ? `${label} (${units})` : label}>
      {(control) => (
        <input
          {...control}
          type="number"
          step="any"
          defaultValue={styling[end] ?? ""}
          onChange={({ target: { value, valueAsNumber } }) =>
            onChange({ ...styling, [end]: value === "" ? undefined : valueAsNumber })
          }
        />
      )}
    </Field>
  );
  return (
    <div className="map-form">
      <div className="map-form-wide">
        <Choice
          label="Palette"
          value={styling.palettes?.[0]}
          none="NASA's own"
          options={PALETTE_OPTIONS}
          onChange={(id) => onChange({ ...styling, palettes: id ? [id] : undefined })}
        />
      </div>
      {limit("min", "Hide below")}
      {limit("max", "Hide above")}
      <label className="row map-form-wide">
        <input
          type="checkbox"
          checked={styling.squash}
          onChange={({ target }) => onChange({ ...styling, squash: target.checked })}
        />
        Fit the palette between them
      </label>
    </div>
  );
}
