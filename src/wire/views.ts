import type { LayerStyle } from "./style.ts";
import type { Value } from "./values.ts";

/** The views that are built from the page's renderers. Any tool may name one. */
export const BUILT_IN_VIEWS = ["map", "table", "chart", "plotly", "image"] as const;

export type BuiltInView = (typeof BUILT_IN_VIEWS)[number];

export function isBuiltInView(name: string): name is BuiltInView {
  return BUILT_IN_VIEWS.some((view) => view === name);
}

/** Where in a result's `_meta` a built-in view finds its data. Hosts keep that from their model. */
export const VIEW_DATA_KEY = "plumbline/view";

/** The field that keeps an outside server's result as it came, for that server's own view. */
export const WHOLE_RESULT_FIELD = "view_result";

export const FIRST_VIEW_ROWS = 200;

export interface ViewItem {
  value: Value;
  handle: string;
  /** The MCP resource that has its content. */
  uri: string;
  /** The content, when it is small enough to come along. For a table, its first page. */
  content?: unknown;
  style?: LayerStyle;
  /** The table behind a chart. */
  rowsHandle?: string;
}

export interface ViewData {
  /** For a map, the layers from the bottom up. Otherwise one. */
  items: ViewItem[];
  basemapStyleUrl?: string;
}
