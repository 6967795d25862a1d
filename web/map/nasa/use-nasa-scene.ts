import { type UseQueryResult, useQueries, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { isRecord } from "../../../src/base/json.ts";
import { messageOf } from "../../../src/base/problem.ts";
import type { GibsLayer } from "../../../src/wire/gibs.ts";
import type { MapIntent } from "../../../src/wire/map.ts";
import { layerQuery } from "./queries.ts";
import type { NasaScene } from "./scene.ts";

/** For each id: its layer, why there is none, or undefined while that is being found out. */
const combine = (results: UseQueryResult<GibsLayer>[]) =>
  results.map(({ data, error }) => data ?? (error ? messageOf(error) : undefined));

/** The intent's NASA layers. Their code is loaded only for a map that has some. */
export function useNasaScene(intent: MapIntent): { nasa: NasaScene | undefined; loading: boolean } {
  const ids = useMemo(() => {
    const layers = [intent.layers, intent["compare:layers"]].flat().filter(isRecord);
    return [...new Set(layers.map(({ id }) => String(id)))];
  }, [intent]);
  const needed = ids.length > 0 || !!intent["chart:layer"] || intent.viewport.crs !== "EPSG:4326";
  const code = useQuery({
    queryKey: ["nasa-code"],
    queryFn: () => import("./scene.ts"),
    enabled: needed,
    staleTime: "static",
    throwOnError: true,
  });
  const found = useQueries({ queries: ids.map(layerQuery), combine });
  const nasa = useMemo(() => {
    const described = new Map(ids.map((id, index) => [id, found[index]]));
    return needed ? code.data?.nasaScene(intent, described) : undefined;
  }, [needed, code.data, intent, ids, found]);
  return { nasa, loading: code.isLoading || found.includes(undefined) };
}
