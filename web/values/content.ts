import { useQuery } from "@tanstack/react-query";
import type { Value } from "../../src/wire/values.ts";
import { api, apiUrl, type Request, type Route } from "../client/api.ts";
import { useThread } from "../threads/current.ts";

/** What a route answers about a value. Values never change, so it is asked once. */
export function useFixed<R extends Route>(route: R, request: Request<R>, enabled = true) {
  return useQuery({
    queryKey: [route, request],
    queryFn: ({ signal }) => api(route, { ...request, signal }),
    staleTime: Number.POSITIVE_INFINITY,
    enabled,
  });
}

export function useJson({ name: key }: Value) {
  return useFixed("GET /threads/:id/state/:key{.+}", { id: useThread(({ id }) => id), key });
}

export function pictureUrl(id: string, { name: key }: Value): string {
  return apiUrl("GET /threads/:id/state/:key{.+}", { id, key, query: { format: "png" } });
}

export function usePictureUrl(value: Value): string {
  return useThread(({ id }) => pictureUrl(id, value));
}
