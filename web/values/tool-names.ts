import { humanize } from "../ui/format.ts";

const PLAIN_NAMES: Record<string, string> = {
  get_place: "Find the place",
  get_search_area: "Measure the search area",
  places_within_area: "Search for places",
  list_sources: "Look at the available data",
  query: "Query the data",
  chart: "Draw a chart",
  inspect_state: "Read a result",
  fetch_naip_image: "Fetch an aerial photo",
  interpret_image: "Look at the picture",
  geo_ui_render_intent_tool: "Set up the map",
  geo_ui_get_state_tool: "Read the map",
  create_plotly_chart: "Draw a chart",
  create_data_table: "Lay out a table",
  create_card: "Lay out figures",
  show_layer: "Style the map",
  find_nasa_layers: "Look for NASA imagery",
  fetch_sentinel_image: "Fetch a satellite image",
  swipe_images: "Compare two pictures",
  ask_user: "Ask you",
  load_tools: "Fetch more tools",
  join_table: "Join to boundaries",
  geocode_table: "Locate the addresses",
  fetch_features: "Fetch map features",
  load_url: "Read a file from the web",
  upload: "Read your file",
};

/** What a tool does, in words for someone who has never heard its name. */
export function plainName(tool: string): string {
  return PLAIN_NAMES[tool] ?? humanize(tool);
}
