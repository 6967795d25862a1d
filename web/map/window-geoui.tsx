import { useQuery } from "@tanstack/react-query";
import { GeoUIProvider, useGeoUIIntent } from "../../src/geoui/react/index.ts";
import { LAYERS } from "../../src/map/edits.ts";
import { MAP_CRS, MAP_EXTENSIONS } from "../../src/map/intent.ts";
import { mapIntentSchema } from "../../src/wire/map.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { catalogueQuery } from "./nasa/queries.ts";

/** Publishes the map as `window.geoui`, once it and the list of NASA's layers have been read. */
export default function WindowGeoUI() {
  const catalogue = useQuery(catalogueQuery());
  const loaded = useThread(({ map }) => map.loaded);
  if (catalogue.isPending || !loaded) return null;
  return (
    <GeoUIProvider layers={catalogue.data?.layers ?? []} crs={MAP_CRS} validate={refusePast}>
      <AttachIntent />
    </GeoUIProvider>
  );
}

function refusePast(): string | undefined {
  const { viewedTurn } = currentThread().state;
  return viewedTurn === null ? undefined : "The page shows an earlier turn, which cannot change.";
}

function AttachIntent() {
  const intent = useThread(({ map }) => map.intent);
  useGeoUIIntent(MAP_EXTENSIONS, intent, (wanted) =>
    currentThread().map.edit((current) => {
      // An intent that does not name the thread's own layers leaves them as they are.
      const own = { [LAYERS]: current[LAYERS], "plumbline:swipe": current["plumbline:swipe"] };
      return mapIntentSchema.parse(LAYERS in wanted ? wanted : { ...own, ...wanted });
    }),
  );
  return null;
}
