import { queryOptions } from "@tanstack/react-query";
import { api } from "../../client/api.ts";

const staleTime = 30 * 60_000;

/** Every layer, or those that some words find. */
export const catalogueQuery = (q?: string) =>
  queryOptions({
    queryKey: ["gibs-layers", q],
    queryFn: () => api("GET /gibs/layers", { query: { q } }),
    staleTime,
  });

export const layerQuery = (id: string) =>
  queryOptions({
    queryKey: ["gibs-layer", id],
    queryFn: () => api("GET /gibs/layers/:layer", { layer: id }),
    staleTime,
  });
