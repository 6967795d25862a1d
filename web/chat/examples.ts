import {
  ChartColumn,
  Coffee,
  Flame,
  Footprints,
  type LucideIcon,
  Map as MapIcon,
  MapPin,
} from "lucide-react";
import type { Health } from "../../src/wire/health.ts";

export interface Example {
  icon: LucideIcon;
  /** What a model is asked, and what the button says. */
  question: string;
  /** The same work as tool calls, for when there is no model. */
  commands?: string[];
  needs?: (available: { health: Health; hasImagery: boolean }) => boolean;
}

const EXAMPLES: Example[] = [
  {
    icon: Coffee,
    question: "Cafes within 250 m of the San Francisco Museum of Modern Art",
    commands: [
      '/get_place place_name="San Francisco Museum of Modern Art" near="San Francisco"',
      "/get_search_area place=@state:place buffer_km=0.25",
      "/places_within_area category=cafe area=@state:search_area",
    ],
    needs: ({ health }) => health.places.available,
  },
  {
    icon: Footprints,
    question:
      "How many people in Boulder, Colorado live more than 15 minutes' walk from a pharmacy, and where?",
    commands: [
      '/get_place place_name="Boulder, Colorado"',
      "/measure_access area=@state:place to=pharmacies minutes=15",
    ],
    needs: ({ health }) => !health.offline && health.places.available && health.spatial.available,
  },
  {
    icon: MapPin,
    question: "Towns within 25 km of Lisbon",
    commands: [
      "/get_place place_name=Lisbon",
      "/get_search_area place=@state:place buffer_km=25",
      "/places_within_area category=town area=@state:search_area",
    ],
  },
  {
    icon: ChartColumn,
    question: "Chart the ten largest cities of France",
    commands: [
      `/query title="Largest cities of France" sql="SELECT name AS city, population_max AS population, geometry FROM natural_earth_places WHERE iso_a2 = 'FR' ORDER BY 2 DESC LIMIT 10"`,
      "/show_layer layer=@state:rows size_by=population label_by=city",
      '/chart title="Population by city" sql=@state:rows mark=bar x=population y=city',
    ],
  },
  {
    icon: Flame,
    question: "Show the smoke over California on 9 September 2020",
    needs: ({ hasImagery }) => hasImagery,
  },
  {
    icon: MapIcon,
    question: "Map Africa's countries by population",
    commands: [
      `/query title="Countries of Africa" sql="SELECT name, population_estimate AS population, geometry FROM natural_earth_countries WHERE continent = 'Africa'"`,
      "/show_layer layer=@state:rows color_by=population",
    ],
  },
];

/** The question that a message stands for, if it is an example's commands. */
export function questionBehind(text: string): string | undefined {
  return EXAMPLES.find(({ commands }) => commands?.join("\n") === text)?.question;
}

/** Those that work with what this server has now. */
export function examplesFor(health: Health, hasImagery: boolean, hasModel: boolean): Example[] {
  return EXAMPLES.filter(
    ({ needs, commands }) => (hasModel || commands) && (needs?.({ health, hasImagery }) ?? true),
  ).slice(0, 5);
}
