import { AsyncLocalStorage } from "node:async_hooks";

const users = new AsyncLocalStorage<string>();

/** Whatever `work` starts, however indirectly, queues as this user's. */
export function asUser<Result>(user: string, work: () => Result): Result {
  return users.run(user, work);
}

export function currentUser(): string {
  return users.getStore() ?? "";
}

export interface SlotRequest {
  signal?: AbortSignal;
  /** For work that can start over: called when it must, to let other work through. */
  evict?(): void;
  /** Called, perhaps often, while it is slow and another user has work going on. */
  giveWay?(): void;
  /** It was evicted before, so it waits for room among the slow. */
  slow?: boolean;
}

export interface Grant {
  /** Says that the work may be a runaway. */
  markSlow(): void;
  release(): void;
}

interface Slot extends SlotRequest {
  user: string;
  start(): void;
}

/**
 * Shares a few slots between users. Whoever holds fewest goes first, and nobody who holds several
 * gets the last. Should slow work fill the rest, the newest of it starts over later.
 */
export class FairQueue {
  readonly #size: number;
  /** Both oldest first. */
  readonly #held = new Set<Slot>();
  readonly #waiting = new Set<Slot>();
  /** Told to go, and not yet gone. */
  #leaving: Slot | undefined;

  constructor(size: number) {
    this.#size = size;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  async run<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const { release } = await this.acquire({ signal });
    try {
      return await work();
    } finally {
      release();
    }
  }

  acquire(request: SlotRequest = {}): Promise<Grant> {
    const { signal } = request;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = () => {
        this.#waiting.delete(slot);
        reject(signal?.reason);
      };
      const start = () => {
        signal?.removeEventListener("abort", leave);
        resolve({
          markSlow: () => {
            slot.slow = true;
            this.#advance();
          },
          release: () => {
            this.#held.delete(slot);
            if (this.#leaving === slot) this.#leaving = undefined;
            this.#advance();
          },
        });
      };
      const slot: Slot = { ...request, user: currentUser(), start };
      signal?.addEventListener("abort", leave, { once: true });
      this.#waiting.add(slot);
      this.#advance();
    });
  }

  #advance(): void {
    for (let next = this.#next(); next; next = this.#next()) {
      this.#waiting.delete(next);
      this.#held.add(next);
      next.start();
    }
    for (const { user, giveWay } of this.#slow()) {
      if (this.#heldBy(user) < this.#held.size) giveWay?.();
    }
    if (this.#leaving) return;
    this.#leaving = this.#victim();
    this.#leaving?.evict?.();
  }

  #next(): Slot | undefined {
    const free = this.#size - this.#held.size;
    if (free === 0) return undefined;
    const roomForSlow = this.#size - 1 - this.#slow().length;
    const isEven = [...this.#held].every(({ user }) => this.#heldBy(user) === 1);
    return this.#inTurn().find(({ user, slow }) => {
      const isFirst = this.#heldBy(user) === 0;
      if (slow && roomForSlow <= (isFirst ? 0 : 1)) return false;
      return free > 1 || isFirst || isEven;
    });
  }

  /** A user's only slot is never taken for someone who has one. The oldest work is never evicted. */
  #victim(): Slot | undefined {
    const slow = this.#slow();
    if (slow.length < this.#size - 1) return undefined;
    const blocked = this.#inTurn().find((slot) => !slot.slow);
    if (!blocked) return undefined;
    const [victim] = slow
      .slice(1)
      .reverse()
      .filter(({ evict }) => evict)
      .sort((a, b) => this.#heldBy(b.user) - this.#heldBy(a.user));
    if (!victim) return undefined;
    const held = this.#heldBy(victim.user);
    const isOwn = victim.user === blocked.user && held > 1;
    return isOwn || held > this.#heldBy(blocked.user) ? victim : undefined;
  }

  #inTurn(): Slot[] {
    return [...this.#waiting].sort((a, b) => this.#heldBy(a.user) - this.#heldBy(b.user));
  }

  #slow(): Slot[] {
    return [...this.#held].filter(({ slow }) => slow);
  }

  #heldBy(user: string): number {
    let held = 0;
    for (const slot of this.#held) if (slot.user === user) held++;
    return held;
  }
}
