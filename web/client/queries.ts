import { QueryClient, useQuery } from "@tanstack/react-query";
import { api, hasStatus } from "./api.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is often this same machine, so the browser's idea of being offline says nothing.
    queries: {
      networkMode: "always",
      refetchOnWindowFocus: false,
      retry: (failures, error) => hasStatus(error, 0) && failures < 2,
    },
    mutations: { networkMode: "always" },
  },
});

export function useWorkbench() {
  return useQuery({
    queryKey: ["workbench"],
    queryFn: () => api("GET /workbench", {}),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useHealth() {
  return useQuery({
    queryKey: ["health"],
    queryFn: () => api("GET /health", {}),
    staleTime: 30_000,
    refetchOnWindowFocus: true,
  });
}
