import { ImageDown, Map as MapIcon, MapPin, Minus, Pentagon, Plus, Spline } from "lucide-react";
import type { Shape } from "../../src/map/look.ts";
import { PrintMap } from "../print/print-buttons.tsx";
import { notifyFailure } from "../store/toasts.ts";
import { useThread } from "../threads/current.ts";
import { IconButton } from "../ui/button.tsx";
import { Menu, MenuChoices } from "../ui/menu.tsx";
import { chooseBasemap } from "./basemap/use-basemap.ts";
import { BY_USER } from "./follow-viewport.tsx";
import { viewOf } from "./render/camera.ts";
import { useMap } from "./render/map-view.tsx";
import type { Scene } from "./use-scene.ts";

interface ToolbarProps {
  scene: Scene;
  drawing: Shape | null;
  onDraw: (shape: Shape | null) => void;
}

const DRAWING_TOOLS = [
  { shape: "point", label: "Draw a point", icon: MapPin },
  { shape: "line", label: "Draw a line", icon: Spline },
  { shape: "polygon", label: "Draw an area", icon: Pentagon },
] as const;

export function Toolbar({ scene, drawing, onDraw }: ToolbarProps) {
  const map = useMap();
  const past = useThread(({ viewedTurn }) => viewedTurn !== null);
  const { choice, choices } = scene.basemap;
  const save = () =>
    import("./picture.ts").then(({ savePicture }) => savePicture(map, scene)).catch(notifyFailure);
  const side = { tooltipSide: "left" } as const;
  return (
    <div className="map-toolbar">
      <div className="card">
        <IconButton {...side} icon={Plus} label="Zoom in" onClick={() => map.zoomIn({}, BY_USER)} />
        <IconButton
          {...side}
          icon={Minus}
          label="Zoom out"
          onClick={() => map.zoomOut({}, BY_USER)}
        />
      </div>
      <div className="card">
        {DRAWING_TOOLS.map(({ shape, ...tool }) => (
          <IconButton
            key={shape}
            {...side}
            {...tool}
            disabled={past}
            aria-pressed={drawing === shape}
            onClick={() => onDraw(drawing === shape ? null : shape)}
          />
        ))}
      </div>
      <div className="card">
        <Menu
          side="left"
          align="start"
          trigger={<IconButton {...side} icon={MapIcon} label="Basemap" />}
        >
          <MenuChoices label="Basemap" value={choice} choices={choices} onChange={chooseBasemap} />
        </Menu>
        <IconButton {...side} icon={ImageDown} label="Save the view as a PNG" onClick={save} />
        <PrintMap viewNow={() => viewOf(map)} />
      </div>
    </div>
  );
}
