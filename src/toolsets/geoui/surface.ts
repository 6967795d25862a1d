import type { Description } from "../../geoui/app.ts";
import type { GeoIntent } from "../../geoui/intent.ts";
import type { ReadLink } from "../../geoui/worldview/read.ts";
import type { TableOptions } from "../../state/drafts.ts";
import type { ToolContext, ToolOutput } from "../../tools/tool.ts";
import type { Unchecked } from "./edit.ts";

/** For a stored value that the message has already told of. */
export const UNSEEN: TableOptions = { previewRows: 0 };

export interface Change {
  /** The wanted intent, given the present one. */
  apply(current: GeoIntent): Unchecked;
  /** The link that it opens, if it opens one. */
  link?: ReadLink;
  embed: boolean;
}

/** What the three tools drive: the thread's map, or another app's page. */
export interface Surface {
  describe(): Promise<Pick<Description, "extensions"> & Partial<Description>>;
  read(context: ToolContext): Promise<GeoIntent>;
  render(change: Change, context: ToolContext): Promise<ToolOutput>;
  close?(): Promise<void>;
}
