import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import type { Capability } from "../../wire/health.ts";
import { cachedReleases, hasAddress } from "./releases.ts";

const RECHECK_MS = 60_000;
/** Only the first answer waits: long enough to learn that there is no network at all. */
const FIRST_WAIT_MS = 500;

/** What is known of the public release. It is looked up in the background, when asked about. */
export function createReleaseStatus(
  config: Config,
  currentRelease: () => Promise<string>,
): () => Promise<Capability> {
  let known: Capability = { available: true, detail: "Overture, whose release is being looked up" };
  let checkedAt = 0;
  let firstCheck: Promise<void> | undefined;

  async function withoutNetwork(detail: string): Promise<Capability> {
    const [cached] = await cachedReleases(config);
    return cached
      ? { available: true, detail: `The cached areas of Overture ${cached}` }
      : { available: false, detail };
  }

  async function check(): Promise<void> {
    checkedAt = Date.now();
    known = await currentRelease().then(
      (release) => ({ available: true, detail: `Overture ${release}` }),
      (error) => withoutNetwork(`Only the built-in towns. ${messageOf(error)}`),
    );
  }

  return async () => {
    if (!hasAddress(config))
      return withoutNetwork(
        "Only the built-in towns. For Overture, unset OFFLINE or set OVERTURE_PLACES.",
      );
    firstCheck ??= Promise.race([check(), sleep(FIRST_WAIT_MS, undefined, { ref: false })]);
    if (Date.now() - checkedAt > RECHECK_MS) void check();
    await firstCheck;
    return known;
  };
}
