import { useQuery } from "@tanstack/react-query";
import type { MapLibreMap } from "maplibre-gl";
import { useMemo, useState } from "react";
import type { Bbox } from "../../src/wire/values.ts";
import { comparisonsOf, describeComparison } from "../map/comparisons.tsx";
import { creditsOf } from "../map/footer.tsx";
import { MapView } from "../map/render/map-view.tsx";
import { asDrawn, isDrawn } from "../map/scene.ts";
import { useScene } from "../map/use-scene.ts";
import { useThread } from "../threads/current.ts";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/status.tsx";
import { asHeading } from "../ui/words.ts";
import { FigureDialog, useFigure } from "./figure-dialog.tsx";
import { keyParts, layOutKey } from "./key.ts";
import { forPaper } from "./labels.ts";
import {
  CONTINENT_DEGREES,
  CORNERS,
  drawLocator,
  insetBox,
  landOf,
  MAX_LOCATED_DEGREES,
  readLands,
} from "./locator.ts";
import { drawComparison, PaperMap, type Settled, withPrintedFrame } from "./paper-map.tsx";
import { scaleBar } from "./scale-bar.ts";
import { type Box, isCramped, layOut, PRINT_LOOK, printSheet } from "./sheet.ts";
import { PRINT_RATIO } from "./sizes.ts";

/** `view` is what the page's own map shows. */
export default function MapFigure({ view, onClose }: { view: Bbox; onClose(): void }) {
  const scene = useScene(null, { onPaper: true });
  const intent = useThread(({ map }) => map.intent);
  const [map, setMap] = useState<MapLibreMap>();
  const [settled, setSettled] = useState<Settled>();
  const [failed, setFailed] = useState<string[]>([]);
  const [labels, setLabels] = useState<Record<string, string>>({});
  const [inset, setInset] = useState("auto");
  const [isNamed, setNamed] = useState(true);
  const lands = useQuery({ queryKey: ["lands"], queryFn: readLands, staleTime: "static" });

  const tried = scene.drawn.map((entry) => asDrawn(entry, failed));
  const entries = tried.filter(isDrawn);
  const own = scene.entries.filter(({ id }) => entries.some((entry) => entry.id === id));
  const subject = entries.find(({ legends }) => legends.length > 0) ?? entries[0];
  const values = own.map(({ value }) => value);
  const thanks = scene.nasa && entries.length > own.length ? [scene.nasa.acknowledgement] : [];
  const figure = useFigure(asHeading(subject?.title ?? ""), values, thanks);
  const { size } = figure;

  const parts = keyParts(entries).map((part) => ({
    ...part,
    words: labels[part.id] ?? part.words,
  }));
  const comparisons = comparisonsOf({ ...scene, intent });
  const pictures = entries.filter(({ swatch }) => !swatch);
  const remarks = [
    ...comparisons.map(describeComparison),
    ...(comparisons.length > 0 ? [] : pictures).map(
      (it) => `${[it.title, it.detail].filter(Boolean).join(", ")}.`,
    ),
    ...entries.flatMap(({ title, failed, warning, note }) => {
      const remark = failed ? "It could not be loaded in full." : (warning ?? note);
      return remark ? `${title}: ${remark}` : [];
    }),
  ];
  const owed = new Set(entries.flatMap((entry) => entry.credits));
  const credits = (map ? creditsOf(map, { ...scene, drawn: entries }) : []).map((credit) =>
    owed.has(credit) ? credit : `Basemap: ${credit}`,
  );
  const sheet = layOut(size, figure.words, credits, remarks);
  const { body } = sheet;
  const key = layOutKey(parts, size, body.width);
  const keyed = Math.ceil(key.height && key.height + size.text * 0.5);
  const frame = { ...body, y: body.y + keyed, height: Math.max(body.height - keyed, 40) };

  const seen = settled?.view;
  const located = useMemo(
    () => lands.data && seen && { lands: lands.data, name: landOf(lands.data, seen).toUpperCase() },
    [lands.data, seen],
  );
  const degrees = seen ? seen[2] - seen[0] : 0;
  const isWorld = degrees > MAX_LOCATED_DEGREES;
  const corner =
    inset === "auto" && degrees < CONTINENT_DEGREES
      ? settled?.corner
      : CORNERS.find((each) => each === inset);
  const locator = located && corner && !isWorld ? insetBox(corner, frame) : undefined;
  const bar = seen && scaleBar(seen, frame, size.small);

  function draw(ratio: number, picture?: HTMLCanvasElement) {
    const context = printSheet(sheet, ratio);
    const { x, y, width, height } = frame;
    key.draw(context, body.x, body.y);
    context.clearRect(x, y, width, height);
    if (picture) {
      context.fillStyle = "#ffffff";
      context.fillRect(x - 1, y - 1, width + 2, height + 2);
      // Dot for dot, since resampling would blur it.
      const snap = (pixels: number) => Math.round(pixels * ratio) / ratio;
      context.drawImage(picture, snap(x), snap(y), picture.width / ratio, picture.height / ratio);
    }
    for (const comparison of comparisons) drawComparison(context, comparison, frame, size.symbols);
    [context.strokeStyle, context.lineWidth] = [PRINT_LOOK.axis, 0.6];
    context.strokeRect(x, y, width, height);
    bar?.draw(context);
    if (seen && located && locator) {
      const box = { ...locator, x: x + locator.x, y: y + locator.y };
      drawLocator(context, located, seen, box, size.small);
    }
    return context;
  }

  // The map is drawn larger than its frame and then shrunk, labels and all.
  const scale = size.symbols;
  const onMap = ({ x, y, width, height }: Box): Box => ({
    x: x / scale,
    y: y / scale,
    width: width / scale,
    height: height / scale,
  });
  const { width, height } = onMap(frame);
  const place = { left: frame.x, top: frame.y, width, height, scale, transformOrigin: "0 0" };
  const covered = [locator, bar?.box].flatMap((box) => (box ? onMap(box) : []));
  const ratio = PRINT_RATIO * scale;
  const style = useMemo(() => forPaper(scene.style, isNamed), [scene.style, isNamed]);
  return (
    <FigureDialog
      title="A map for print"
      {...{ figure, sheet, draw, onClose }}
      print={() => withPrintedFrame(map, ratio, (picture) => draw(PRINT_RATIO, picture))}
      isCramped={isCramped(size, frame)}
      isReady={Boolean(settled?.isIdle) && !scene.loading && !lands.isLoading}
      beneath={
        <div style={place}>
          <MapView style={style}>
            <PaperMap
              {...{ view, values, comparisons, ratio, covered }}
              onMap={setMap}
              onSettled={setSettled}
              onFailed={(source) => setFailed((before) => [...before, source])}
            />
          </MapView>
        </div>
      }
    >
      {parts.map(({ id, words }, at) => (
        <Field key={id} label={parts.length > 1 ? `Legend ${at + 1}` : "Legend"}>
          {(control) => (
            <input
              {...control}
              value={words}
              onChange={({ target }) => setLabels({ ...labels, [id]: target.value })}
            />
          )}
        </Field>
      ))}
      <Field label="Locator" hint="Drag and zoom the map to frame it.">
        {(control) => (
          <select
            {...control}
            value={inset}
            disabled={isWorld}
            onChange={({ target }) => setInset(target.value)}
          >
            <option value="auto">Automatic</option>
            {CORNERS.map((each) => (
              <option key={each} value={each}>
                At the {each}
              </option>
            ))}
            <option value="none">None</option>
          </select>
        )}
      </Field>
      <label className="row">
        <input type="checkbox" checked={isNamed} onChange={() => setNamed(!isNamed)} />
        The basemap's place names
      </label>
      {tried.some((entry) => entry.failed) && (
        <Notice tone="danger">A layer could not be loaded. Close this, and try again.</Notice>
      )}
      {lands.error && <Notice tone="danger">There is no locator. {lands.error.message}</Notice>}
    </FigureDialog>
  );
}
