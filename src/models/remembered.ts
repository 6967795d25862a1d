import { LRUCache } from "lru-cache";

/** Short, so that starting a server or pulling a model needs no restart. */
const BRIEFLY_MS = 3000;

export interface Remembered<Answer> {
  get(key: string, ask: () => Promise<Answer>): Promise<Answer>;
  clear(): void;
}

/** Shares a look-up among callers. A failure is remembered too, but only briefly. */
export function remembered<Answer>(answerMs = BRIEFLY_MS): Remembered<Answer> {
  const cache = new LRUCache<string, Promise<Answer>>({ max: 64 });
  return {
    get(key, ask) {
      const known = cache.get(key);
      if (known) return known;
      const asking = ask();
      cache.set(key, asking);
      const keepFor = (ttl: number) => () => cache.has(key) && cache.set(key, asking, { ttl });
      asking.then(keepFor(answerMs), keepFor(BRIEFLY_MS));
      return asking;
    },
    clear: () => cache.clear(),
  };
}
