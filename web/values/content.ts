import { useQuery } from "@tanstack/react-query";
import type { Value } from "../../src/wire/values.ts";
import { api, apiUrl, threadPath } from "../client/api.ts";
import { useWorkspace } from "../store/workspace.ts";

/** What a route of this thread answers about a value. Values never change, so it is asked once. */
export function useFixed<Reply>(...parts: string[]) {
  const path = useWorkspace(({ threadId }) => threadPath(threadId, ...parts));
  return useQuery({
    queryKey: [path],
    queryFn: ({ signal }) => api<Reply>(path, { signal }),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useJson<Content>({ name }: Value) {
  return useFixed<{ value: Content }>("state", name);
}

export function usePictureUrl({ name }: Value): string {
  return useWorkspace(({ threadId }) =>
    apiUrl(threadPath(threadId, "state", name), { format: "png" }),
  );
}
