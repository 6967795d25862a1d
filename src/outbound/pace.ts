import pLimit from "p-limit";

const MIN_AT_ONCE = 2;
const SLOW_MS = 8000;
const QUICK_MS = 2000;

/**
 * Runs up to `maxAtOnce` downloads side by side, and fewer while they are slow. A link that is full
 * gains nothing from more, and starves some of them and everything else on it.
 */
export function pacedLimit(
  maxAtOnce: number,
): <Result>(download: () => Promise<Result>) => Promise<Result> {
  const limit = pLimit(maxAtOnce);
  let slowedAt = Number.NEGATIVE_INFINITY;
  return (download) =>
    limit(async () => {
      const startedAt = Date.now();
      const result = await download();
      const tookMs = Date.now() - startedAt;
      // One that began before the last change says nothing about the pace since.
      if (startedAt < slowedAt) return result;
      if (tookMs > SLOW_MS) {
        limit.concurrency = Math.max(
          MIN_AT_ONCE,
          Math.floor((limit.concurrency * SLOW_MS) / tookMs / 2),
        );
        slowedAt = Date.now();
      } else if (tookMs < QUICK_MS) {
        limit.concurrency = Math.min(maxAtOnce, limit.concurrency + 1);
      }
      return result;
    });
}
