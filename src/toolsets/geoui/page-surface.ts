import { Refusal } from "../../geoui/app.ts";
import { createBridge } from "../../geoui/bridge/index.ts";
import { geoIntentSchema } from "../../geoui/intent.ts";
import { describeMap } from "../../map/intent.ts";
import { Draft } from "../../state/drafts.ts";
import { type Surface, UNSEEN } from "./surface.ts";

/** Another app's page, reached through its `window.geoui`. */
export function pageSurface(endpoint: string, appUrl: string): Surface {
  const bridge = createBridge({ endpoint, appUrl });
  const read = async () => geoIntentSchema.parse(await bridge.getState());
  return {
    describe: async () => bridge.describe(),
    read,
    async render({ apply, link }) {
      const result = await bridge.render(apply(await read()));
      if (!result.ok) throw new Refusal(result.code, result.error);
      const { settled } = result;
      const intent = geoIntentSchema.parse(result.state);
      const lead = settled
        ? "The app now shows:"
        : "The app has not yet taken the change. It shows:";
      const message = [lead, describeMap(intent), ...(link?.notes ?? [])].join("\n");
      return { message, intent: Draft.json(intent, UNSEEN), settled };
    },
    close: bridge.close,
  };
}
