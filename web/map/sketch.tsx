import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import {
  TerraDraw,
  TerraDrawLineStringMode,
  TerraDrawPointMode,
  TerraDrawPolygonMode,
  ValidateNotSelfIntersecting,
} from "terra-draw";
import { TerraDrawMapLibreGLAdapter } from "terra-draw-maplibre-gl-adapter";
import { messageOf } from "../../src/base/problem.ts";
import type { Shape } from "../../src/map/look.ts";
import { api } from "../client/api.ts";
import { currentThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Spinner } from "../ui/status.tsx";
import { SKETCH_PREFIX, useMap } from "./render/map-view.tsx";

type Drawn = GeoJSON.Point | GeoJSON.LineString | GeoJSON.Polygon;

const COLOR = "#d55e00";
const HINTS = {
  point: "Click the spot.",
  line: "Click along the line, then its last point again.",
  polygon: "Click each corner, then the first again.",
};

/** Draws one shape, stores it, and makes it what "this" means in the next message. */
export default function Sketch({ shape, onEnd }: { shape: Shape; onEnd: () => void }) {
  const map = useMap();
  const [crossed, setCrossed] = useState(false);
  const storing = useMutation({ mutationFn: store });
  const save = (geometry: Drawn) => storing.mutate(geometry, { onSuccess: onEnd });
  const onFinish = useEffectEvent(save);
  const onCancel = useEffectEvent(onEnd);

  useEffect(() => {
    const canvas = map.getCanvas();
    const mode = modeFor(shape, setCrossed);
    const adapter = new TerraDrawMapLibreGLAdapter({ map, prefixId: SKETCH_PREFIX });
    const draw = new TerraDraw({ adapter, modes: [mode] });
    draw.start();
    draw.setMode(mode.mode);
    draw.on("finish", (id) => {
      const drawn = draw.getSnapshotFeature(id);
      draw.setMode("static");
      if (drawn) onFinish(drawn.geometry);
    });
    const onKey = (event: KeyboardEvent) => {
      if (event.key === "Escape") onCancel();
      if (event.key !== " ") return;
      event.preventDefault();
      clickCentre(canvas);
    };
    canvas.addEventListener("keydown", onKey);
    canvas.focus();
    return () => {
      canvas.removeEventListener("keydown", onKey);
      draw.stop();
    };
  }, [map, shape]);

  const finish = () => map.getCanvas().dispatchEvent(new KeyboardEvent("keyup", { key: "Enter" }));
  const { error, variables: unsaved, isPending } = storing;
  return (
    <div className="card row map-sketch">
      <div className="grow" role="status">
        {error ? messageOf(error) : crossed ? "An area's edges cannot cross." : HINTS[shape]}
        <p className="hint map-key-hint">
          Or aim with the arrow keys and press Space{shape !== "point" && "; Enter finishes"}.
        </p>
      </div>
      {isPending && <Spinner />}
      {error && unsaved && (
        <Button small variant="primary" onClick={() => save(unsaved)}>
          Try again
        </Button>
      )}
      {storing.isIdle && shape !== "point" && (
        <Button small variant="primary" onClick={finish}>
          Finish
        </Button>
      )}
      <Button small onClick={onEnd}>
        Cancel
      </Button>
    </div>
  );
}

async function store({ type, coordinates }: Drawn): Promise<void> {
  const path =
    type === "Point" ? [coordinates] : type === "Polygon" ? coordinates.flat() : coordinates;
  const points = path.map(([longitude = 0, latitude = 0]): [number, number] => [
    longitude,
    latitude,
  ]);
  const thread = currentThread();
  await thread.presentMap.flush();
  const { value } = await api("POST /threads/:id/drawings", {
    id: thread.id,
    headers: thread.precondition,
    json: { sketch: { type, points } },
  });
  await thread.refreshValues();
  await thread.presentMap.refresh();
  thread.referTo(value.name);
}

function modeFor(shape: Shape, onCrossed: (crossed: boolean) => void) {
  const ends = { closingPointColor: COLOR, closingPointOutlineColor: "#ffffff" } as const;
  // The default reach of the closing point would swallow the corners of a small shape.
  const pointerDistance = 14;
  if (shape === "point") return new TerraDrawPointMode({ styles: { pointColor: COLOR } });
  if (shape === "line") {
    const styles = { ...ends, lineStringColor: COLOR, lineStringWidth: 2.5 } as const;
    return new TerraDrawLineStringMode({ styles, pointerDistance });
  }
  return new TerraDrawPolygonMode({
    styles: {
      ...ends,
      fillColor: COLOR,
      fillOpacity: 0.12,
      outlineColor: COLOR,
      outlineWidth: 2.5,
    },
    pointerDistance,
    validation(feature, { updateType }) {
      if (updateType === "provisional") return { valid: true };
      const result = ValidateNotSelfIntersecting(feature);
      onCrossed(!result.valid);
      return result;
    },
  });
}

/** Terra Draw takes points only from a pointer, so the keyboard borrows one. */
function clickCentre(canvas: HTMLCanvasElement): void {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const at = { clientX: left + width / 2, clientY: top + height / 2, isPrimary: true };
  for (const type of ["pointermove", "pointerdown", "pointerup"]) {
    canvas.dispatchEvent(new PointerEvent(type, at));
  }
}
