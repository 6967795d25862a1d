import { Columns2, ExternalLink } from "lucide-react";
import { lazy, Suspense } from "react";
import { readFields } from "../../../src/geoui/extension.ts";
import { type Compare, extensions } from "../../../src/geoui/standard.ts";
import { stepTime } from "../../../src/map/gibs-time.ts";
import { chartQuery, worldviewLink } from "../../../src/map/intent.ts";
import { currentThread } from "../../threads/current.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { humanize } from "../../ui/format.ts";
import { Notice } from "../../ui/status.tsx";
import { viewOf } from "../render/camera.ts";
import { useMap } from "../render/map-view.tsx";
import { changeCompare, endCompare, startCompare } from "./edits.ts";
import type { NasaScene } from "./scene.ts";
import { leadingLayer, TimeControl } from "./time-control.tsx";
import "./nasa.css";

const SeriesCard = lazy(() => import("./series-card.tsx"));

/** What sits at the foot of a map with NASA layers: notes, the chart, dates and comparing. */
export default function NasaControls({ scene }: { scene: NasaScene }) {
  const { intent, sides, compare } = scene;
  const chart = readFields(extensions.chart, intent);
  const query = chartQuery(intent);
  const link = linkOf(scene);
  const [a] = sides;
  const toggleCompare = () => {
    if (compare || !a) return currentThread().map.edit(endCompare);
    const layer = leadingLayer(a);
    currentThread().map.edit(startCompare((layer && stepTime(layer, a.time, -1)) ?? a.time));
  };
  return (
    <>
      <Shortfall scene={scene} link={link} />
      <Suspense>
        {chart && query && (
          <SeriesCard
            key={JSON.stringify([chart, query.start, query.end])}
            chart={chart}
            query={query}
          />
        )}
      </Suspense>
      {sides.some(({ entries }) => entries.length > 0) && (
        <section className="card map-timebar" aria-label="Dates and comparison">
          {sides.map((side) => (
            <TimeControl key={side.name} side={side} named={compare !== null} />
          ))}
          <div className="map-time">
            {compare && <Modes compare={compare} />}
            <IconButton
              small
              icon={Columns2}
              label="Compare"
              aria-pressed={compare !== null}
              onClick={toggleCompare}
            />
            {link && (
              <a {...outward(link)} className="button" data-small data-variant="quiet">
                Worldview <ExternalLink />
              </a>
            )}
          </div>
        </section>
      )}
    </>
  );
}

const outward = (href: string) => ({ href, target: "_blank", rel: "noreferrer" });

/** Undefined for a map that Worldview would refuse. */
function linkOf({ intent, sides }: NasaScene): string | undefined {
  const layers = sides.flatMap(({ entries }) => entries.flatMap(({ layer }) => layer ?? []));
  try {
    return worldviewLink(intent, layers).url;
  } catch {
    return undefined;
  }
}

function Modes({ compare: { mode, value } }: { compare: Compare }) {
  return (
    <>
      {extensions.compare.fields.shape.mode.unwrap().options.map((own) => (
        <Button
          key={own}
          small
          variant="quiet"
          aria-pressed={own === mode}
          onClick={() => currentThread().map.edit(changeCompare({ mode: own }))}
        >
          {humanize(own)}
        </Button>
      ))}
      {mode === "opacity" && (
        <input
          type="range"
          aria-label="Share of side B"
          value={value}
          onChange={({ target }) =>
            currentThread().map.look(changeCompare({ value: target.valueAsNumber }))
          }
        />
      )}
    </>
  );
}

/** Says what the intent asks for that is not on screen, since a blank map would read as "none". */
function Shortfall({ scene, link }: { scene: NasaScene; link: string | undefined }) {
  const map = useMap();
  const polar = scene.intent.viewport.crs !== "EPSG:4326";
  const entries = scene.sides.flatMap((side) => side.entries).filter(({ visible }) => visible);
  const [first, ...others] = entries.filter(({ warning }) => warning);
  const styled = entries.find(({ styling }) => styling?.style);
  const sentences = [
    polar && "This map cannot show a polar view, so the layers are drawn flat.",
    first && `${first.title} is not drawn. ${first.warning}`,
    others.length > 0 && `The layer list names ${others.length} more.`,
    styled && `${styled.title} is drawn without its vector style.`,
  ].filter(Boolean);
  if (sentences.length === 0) return null;
  const stay = (
    <Button small onClick={() => currentThread().map.zoomTo(viewOf(map))}>
      Stay flat
    </Button>
  );
  return (
    <div className="card map-note" role="status">
      <Notice tone="warning" action={polar && stay}>
        {sentences.join(" ")} {link && <a {...outward(link)}>Open in NASA Worldview</a>}
      </Notice>
    </div>
  );
}
