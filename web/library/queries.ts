import { useQuery } from "@tanstack/react-query";
import { count } from "../../src/base/text.ts";
import type { LibraryItem } from "../../src/wire/library.ts";
import { api } from "../client/api.ts";
import { queryClient } from "../client/queries.ts";
import { formatBytes } from "../ui/format.ts";

const queryKey = ["library"];

export function useLibrary(enabled = true) {
  return useQuery({
    queryKey,
    queryFn: async ({ signal }) => (await api("GET /library", { signal })).items,
    enabled,
  });
}

export function libraryChanged(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey });
}

/** "14 rows", or for what has none its size. */
export function sizeOfKept({ rows, bytes }: Pick<LibraryItem, "rows" | "bytes">): string {
  return rows === undefined ? formatBytes(bytes) : count(rows, "row");
}
