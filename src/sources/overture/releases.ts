import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import type { CachedFiles } from "../cached-files.ts";
import { newestFirst } from "./catalogue.ts";

/** Releases are monthly. One that is deleted sooner than this is noticed by its 404. */
const RECHECK_MS = 24 * 3_600_000;
/** A network that swallows requests is not waited on again for this long. */
const SLOW_FAILURE_MS = 8000;
const REST_MS = 60_000;

/** `goOnline` throws when only the cache may be used. */
type Work<Result> = (release: string, goOnline: () => void) => Promise<Result>;

export function overtureFolder({ cacheDir }: Config): string {
  return join(cacheDir, "overture");
}

export function hasAddress({ OVERTURE_STAC_URL, OVERTURE_BUCKET_URL }: Config): boolean {
  return Boolean(OVERTURE_STAC_URL ?? OVERTURE_BUCKET_URL);
}

export async function cachedReleases(config: Config): Promise<string[]> {
  return newestFirst(await readdir(overtureFolder(config)).catch(() => []));
}

/** Chooses the release: the pinned one, else the newest, else any that the cache can answer from. */
export function createReleases(
  { config, cache }: { config: Config; cache: CachedFiles },
  askNewest: (signal?: AbortSignal) => Promise<string>,
) {
  const file = join(overtureFolder(config), "newest.json");
  const pinned = config.OVERTURE_RELEASE;
  let resting: { until: number; failure: Problem } | undefined;

  function goOnline(): void {
    if (!hasAddress(config))
      throw new Problem(
        "unavailable",
        "Overture cannot be read, because OFFLINE is set and this area is not in the cache.",
      );
    if (resting && Date.now() < resting.until) throw resting.failure;
  }

  async function newest(signal?: AbortSignal): Promise<string> {
    const { release, checkedAt } = await cache.json(file, signal, async (shared) => {
      goOnline();
      return { release: await askNewest(shared), checkedAt: Date.now() };
    });
    return Date.now() - checkedAt < RECHECK_MS ? release : newestAfresh(signal);
  }

  async function newestAfresh(signal?: AbortSignal): Promise<string> {
    await rm(file, { force: true });
    return newest(signal);
  }

  async function onCurrent<Result>(work: Work<Result>, signal?: AbortSignal): Promise<Result> {
    const release = pinned ?? (await newest(signal));
    try {
      return await work(release, goOnline);
    } catch (error) {
      if (!(error instanceof Problem && error.kind === "source_missing")) throw error;
      if (pinned)
        throw new Problem(
          "source_missing",
          `${error.message} Overture deletes a release after 60 days: change OVERTURE_RELEASE (${pinned}), or unset it to use the newest.`,
        );
      const successor = await newestAfresh(signal);
      if (successor === release) throw error;
      return work(successor, goOnline);
    }
  }

  return async function onRelease<Result>(
    work: Work<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const started = Date.now();
    try {
      return await onCurrent(work, signal);
    } catch (failure) {
      if (!isOutOfReach(failure)) throw failure;
      if (Date.now() - started > SLOW_FAILURE_MS && failure.cause)
        resting = { until: Date.now() + REST_MS, failure };
      const stayOffline = () => {
        throw failure;
      };
      for (const release of pinned ? [] : await cachedReleases(config)) {
        try {
          return await work(release, stayOffline);
        } catch (error) {
          if (!isOutOfReach(error)) throw error;
        }
      }
      throw new Problem(failure.kind, failure.message, {
        status: failure.status,
        fixHint:
          'Nothing was searched. Check the network, or set OVERTURE_PLACES (for roads, OVERTURE_ROADS) to a local file. The category "town" needs neither.',
      });
    }
  };
}

/** Whether the data could not be had at all, as opposed to the request being wrong. */
export function isOutOfReach(error: unknown): error is Problem {
  return error instanceof Problem && ["unreachable", "unavailable"].includes(error.kind);
}
