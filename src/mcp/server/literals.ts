import { writeFile } from "node:fs/promises";
import { isRecord } from "../../base/json.ts";
import { withScratch } from "../../base/scratch.ts";
import { importImage } from "../../formats/image/index.ts";
import { isGeoJson } from "../../geometry/geojson.ts";
import { Draft } from "../../state/drafts.ts";
import { byUser } from "../../state/lineage.ts";
import { publish } from "../../state/publish.ts";
import type { Thread } from "../../state/threads.ts";
import type { StoreLiteral } from "../../tools/arguments.ts";
import type { InvokeServices } from "../../tools/invoke.ts";

/** Stores GeoJSON, records or `{base64}` that a client sent in a handle's place. */
export function literalStore(
  { config, engine }: InvokeServices,
  thread: Thread,
  signal: AbortSignal,
): StoreLiteral {
  return (literal, parameter) =>
    withScratch(config.cacheDir, async (scratch) => {
      let draft = Draft.from(literal);
      if (isRecord(literal) && !isGeoJson(literal) && typeof literal.base64 === "string") {
        const file = await scratch("image");
        await writeFile(file, Buffer.from(literal.base64.replace(/^data:[^,]*,/, ""), "base64"));
        draft = await importImage(file, { engine, scratch, signal });
      }
      if (draft.content.type === "json") return undefined;
      return (await publish(thread, draft, byUser("client", `given_${parameter}`), signal)).value;
    });
}
