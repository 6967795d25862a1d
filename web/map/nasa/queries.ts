import { queryOptions } from "@tanstack/react-query";
import type { GibsLayer, GibsLayerSummary } from "../../../src/wire/gibs.ts";
import { api } from "../../client/api.ts";

const staleTime = 30 * 60_000;

export const layerPath = (id: string) => `/gibs/layers/${encodeURIComponent(id)}`;

/** Every layer, or those that some words find. */
export const catalogueQuery = (q?: string) =>
  queryOptions({
    queryKey: ["gibs-layers", q],
    queryFn: () => api<{ layers: GibsLayerSummary[] }>("/gibs/layers", { query: { q } }),
    staleTime,
  });

export const layerQuery = (id: string) =>
  queryOptions({
    queryKey: ["gibs-layer", id],
    queryFn: () => api<GibsLayer>(layerPath(id)),
    staleTime,
  });
