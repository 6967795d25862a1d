import { useQuery } from "@tanstack/react-query";
import type { StyleSpecification } from "maplibre-gl";
import { useEffect, useMemo, useState } from "react";
import { create } from "zustand";
import { isRecord } from "../../../src/base/json.ts";
import type { Theme } from "../../../src/map/look.ts";
import { api, apiUrl } from "../../client/api.ts";
import { useWorkbench } from "../../client/queries.ts";
import { countryNames, GROUND, outlinesStyle, plainStyle } from "./outlines.ts";

interface Choice {
  value: string;
  label: string;
  /** Of its style. */
  url?: string;
}

export interface Basemap {
  style: StyleSpecification;
  choice: string;
  choices: Choice[];
  /** Whether the built-in outlines are what is drawn. */
  builtIn: boolean;
  /** Whether they are drawn because the chosen basemap could not be had. */
  fellBack: boolean;
  loading: boolean;
}

const STORAGE_KEY = "plumbline.basemap";
/** A network that swallows requests should not mean a blank map for long. */
const PATIENCE_MS = 2000;
const STYLE_DEADLINE_MS = 60_000;
/** OpenFreeMap serves its other styles beside this one. */
const QUIET_STYLE = /(?<=\/styles\/)positron$/;

const useChoice = create(() => ({ chosen: localStorage.getItem(STORAGE_KEY) }));

export function chooseBasemap(chosen: string): void {
  localStorage.setItem(STORAGE_KEY, chosen);
  useChoice.setState({ chosen });
}

function offered(url: string | null | undefined, theme: Theme): Choice[] {
  const builtIn = [
    { value: "outlines", label: "Outlines" },
    { value: "none", label: "None" },
  ];
  if (!url) return builtIn;
  const sibling = (name: string) => url.replace(QUIET_STYLE, name);
  const streets = {
    value: "streets",
    label: "Streets",
    url: theme === "dark" ? sibling("dark") : url,
  };
  const detailed = { value: "detailed", label: "Streets in colour", url: sibling("liberty") };
  return [streets, ...(QUIET_STYLE.test(url) ? [detailed] : []), ...builtIn];
}

function useHasLasted(condition: boolean, milliseconds: number): boolean {
  const [lasted, setLasted] = useState(false);
  useEffect(() => {
    setLasted(false);
    if (!condition) return;
    const timer = setTimeout(() => setLasted(true), milliseconds);
    return () => clearTimeout(timer);
  }, [condition, milliseconds]);
  return condition && lasted;
}

async function fetchStyle(url: string): Promise<StyleSpecification> {
  const response = await fetch(url, { signal: AbortSignal.timeout(STYLE_DEADLINE_MS) });
  const style = await response.json();
  if (style.version === 8 && Array.isArray(style.layers) && isRecord(style.sources)) return style;
  throw new Error(`${url} is not a MapLibre style.`);
}

/** The basemap that the user chose, or the built-in outlines when it is out of reach. */
export function useBasemap(theme: Theme): Basemap {
  const workbench = useWorkbench();
  const { chosen } = useChoice();
  const choices = offered(workbench.data?.basemapStyleUrl, theme);
  const { value: choice = "none", url } =
    choices.find(({ value }) => value === chosen) ?? choices[0] ?? {};
  const remote = useQuery({
    queryKey: ["basemap", url],
    queryFn: () => fetchStyle(String(url)),
    enabled: url !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
    retry: false,
  });
  const fellBack = remote.isError;
  const slow = useHasLasted(remote.isLoading, PATIENCE_MS);
  const builtIn = !workbench.isPending && (choice === "outlines" || fellBack || slow);
  const names = useQuery({
    queryKey: ["country-names"],
    queryFn: async () => countryNames(await api("GET /outlines/:name", { name: "countries" })),
    enabled: builtIn,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const style = useMemo(() => {
    if (!builtIn) return remote.data ?? plainStyle(GROUND[theme].land);
    const outlines = {
      countries: apiUrl("GET /outlines/:name", { name: "countries" }),
      states: apiUrl("GET /outlines/:name", { name: "states" }),
      towns: apiUrl("GET /outlines/:name", { name: "towns" }),
      names: names.data ?? { type: "FeatureCollection", features: [] },
    };
    return outlinesStyle(outlines, theme);
  }, [builtIn, remote.data, names.data, theme]);
  const loading = workbench.isPending || remote.isLoading || names.isLoading;
  return { style, choice, choices, builtIn, fellBack, loading };
}
