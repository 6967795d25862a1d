import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { messageOf } from "../../../src/base/problem.ts";
import { readFields } from "../../../src/geoui/extension.ts";
import { extensions } from "../../../src/geoui/standard.ts";
import { isBaseLayer } from "../../../src/geoui/worldview/layers.ts";
import type { Edit } from "../../../src/map/edits.ts";
import { currentThread } from "../../threads/current.ts";
import { Notice } from "../../ui/status.tsx";
import { activeSide, changeSide } from "./edits.ts";
import { catalogueQuery } from "./queries.ts";

const LISTED = 8;

const addLayer =
  (id: string): Edit =>
  (intent) =>
    changeSide(activeSide(intent), (layers) => {
      const others = layers.filter((layer) => layer.id !== id);
      // An opaque picture goes beneath the overlays, which it would hide.
      const at = isBaseLayer(id)
        ? others.findLastIndex((layer) => isBaseLayer(layer.id)) + 1
        : others.length;
      // It keeps the scale that it has on the other side.
      const compared = readFields(extensions.compare, intent)?.layers ?? [];
      const twin = [...intent.layers, ...compared].find((layer) => layer.id === id);
      return others.toSpliced(at, 0, { ...twin, id, visible: true });
    })(intent);

export default function NasaSearch({ onAdded }: { onAdded: () => void }) {
  const [words, setWords] = useState("");
  const asked = words.trim();
  const { data, error } = useQuery({
    ...catalogueQuery(asked),
    enabled: asked !== "",
    placeholderData: keepPreviousData,
  });
  const found = asked ? data?.layers.slice(0, LISTED) : undefined;
  const add = (id: string) => {
    currentThread().map.edit(addLayer(id));
    onAdded();
  };
  return (
    <div className="map-search">
      <input
        // biome-ignore lint/a11y/noAutofocus: it arrives after its pop-over has placed the focus
        autoFocus
        type="search"
        className="input"
        aria-label="Search NASA's layers"
        placeholder="Search NASA's layers"
        value={words}
        onChange={({ target }) => setWords(target.value)}
      />
      {error && <Notice tone="danger">{messageOf(error)}</Notice>}
      <p className="hint" role="status">
        {!found && "Try smoke, sea temperature, snow, fires or night lights."}
        {found?.length === 0 && "No layer matches those words."}
      </p>
      <ul>
        {found?.map(({ id, title, time }) => (
          <li key={id}>
            <button type="button" onClick={() => add(id)}>
              {title}{" "}
              <span className="hint">
                {time && `${time.start.slice(0, 10)} to ${time.end.slice(0, 10)}`}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
