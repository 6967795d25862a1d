import { addAbortListener, setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { currentUser, FairQueue } from "../base/fair-queue.ts";
import { Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import type { SharedPaths } from "./worker/protocol.ts";
import { WorkerProcess } from "./worker-process.ts";

const SIZE = 4;
/** Starting a worker takes half a second, so it is worth waiting this long for one to come free. */
const PATIENCE_MS = 200;
/** A worker that has been held this long is not about to. */
const HELD_MS = 1000;
const IDLE_MS = 120_000;

export interface LeaseOptions {
  signal?: AbortSignal;
  /** From when the work starts, and what it fails with after that. */
  deadline: { seconds: number; problem(): Problem };
  /** It may be stopped and started over, to let others' work through. */
  repeatable?: boolean;
}

export interface Load {
  workers: number;
  busy: number;
  /** Calls that have no worker yet. */
  waiting: number;
}

interface Waiter {
  user: string;
  receive(worker: WorkerProcess): void;
  fail(error: unknown): void;
}

type Work<Result> = (worker: WorkerProcess, signal: AbortSignal) => Promise<Result>;

/** Warm child processes, shared fairly. It starts with one, and grows while work has to wait. */
export class Pool {
  /** Once set, a new worker opens this box before it takes work, so that no query waits for that. */
  boxToOpen: SharedPaths | null = null;
  readonly #config: Config;
  readonly #queue = new FairQueue(SIZE);
  readonly #closing = new AbortController();
  readonly #all = new Set<WorkerProcess>();
  /** The most recently used last. */
  readonly #idle = new Map<WorkerProcess, NodeJS.Timeout>();
  readonly #busy = new Map<WorkerProcess, { user: string; since: number }>();
  readonly #waiting = new Set<Waiter>();
  /** The first two users who were seen, which tells whether there are several. */
  readonly #users = new Set<string>();

  constructor(config: Config) {
    this.#config = config;
    setMaxListeners(Number.POSITIVE_INFINITY, this.#closing.signal);
  }

  get load(): Load {
    const waiting = this.#queue.waiting + this.#waiting.size;
    return { workers: this.#all.size, busy: this.#busy.size, waiting };
  }

  /** Lends `work` a worker of its own, and a signal to hand to each task. */
  async lease<Result>(options: LeaseOptions, work: Work<Result>): Promise<Result> {
    for (let slow = false; ; slow = true) {
      const stop = new AbortController();
      const { signal } = stop;
      const unlink = link(stop, options.signal, this.#closing.signal);
      const evict = options.repeatable ? () => stop.abort(EVICTED) : undefined;
      try {
        let worker: WorkerProcess | undefined;
        const giveWay = () => worker?.giveWay();
        const { markSlow, release } = await this.#queue.acquire({ signal, evict, giveWay, slow });
        worker = await this.#take(signal).catch((error) => {
          release();
          throw error;
        });
        const { seconds, problem } = options.deadline;
        const timer = setTimeout(() => stop.abort(problem()), seconds * 1000);
        worker.onHeavy = () => {
          markSlow();
          if (this.#idle.size === 0 && this.#starting() === 0) void this.#start();
        };
        try {
          return await work(worker, signal);
        } finally {
          clearTimeout(timer);
          // Work that costs a worker keeps its slot until the next is warm, so nobody else waits.
          void this.#giveBack(worker).then(release);
        }
      } catch (error) {
        if (error !== EVICTED) throw error;
      } finally {
        unlink();
      }
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new Problem("shutting_down", "The server is stopping.", { status: 503 }));
    for (const worker of this.#all) worker.kill();
    await Promise.all([...this.#all].map(({ ended }) => ended));
  }

  #take(signal: AbortSignal): Promise<WorkerProcess> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const growing = setInterval(() => this.#grow(), PATIENCE_MS);
      const leave = () => waiter.fail(signal.reason);
      const settling =
        <Outcome>(settle: (outcome: Outcome) => void) =>
        (outcome: Outcome) => {
          clearInterval(growing);
          signal.removeEventListener("abort", leave);
          this.#waiting.delete(waiter);
          settle(outcome);
        };
      const waiter = { user: currentUser(), receive: settling(resolve), fail: settling(reject) };
      if (waiter.user && this.#users.size < 2) this.#users.add(waiter.user);
      signal.addEventListener("abort", leave);
      this.#waiting.add(waiter);
      this.#handOut();
      if (this.#sound().length === 0) this.#grow();
    });
  }

  /** Among several users, the last warm worker is kept for one who has none. */
  #handOut(): void {
    for (const { user, receive } of this.#waiting) {
      const warmest = [...this.#idle.keys()].at(-1);
      if (!warmest) return;
      const isKept = this.#users.size > 1 && this.#idle.size === 1 && this.#sound().length < SIZE;
      if (isKept && [...this.#busy.values()].some((held) => held.user === user)) continue;
      this.#leaveIdle(warmest);
      this.#busy.set(warmest, { user, since: performance.now() });
      warmest.keepAlive(true);
      receive(warmest);
    }
  }

  async #giveBack(worker: WorkerProcess): Promise<void> {
    this.#busy.delete(worker);
    if (worker.isSound) {
      worker.reset();
      return this.#offer(worker);
    }
    worker.kill();
    this.#handOut();
    await this.#start();
  }

  #offer(worker: WorkerProcess): void {
    const retire = () => {
      if (this.#idle.size === 1) return;
      this.#leaveIdle(worker);
      worker.kill();
    };
    this.#idle.set(worker, setTimeout(retire, IDLE_MS).unref());
    worker.keepAlive(false);
    this.#handOut();
  }

  #leaveIdle(worker: WorkerProcess): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
  }

  /** Quick work gains nothing from more workers than cores. Slow work must not keep it waiting. */
  #grow(): void {
    const workers = this.#sound();
    const held = [...this.#busy.values()].filter(
      ({ since }) => performance.now() - since >= HELD_MS,
    );
    const cores = Math.max(2, availableParallelism());
    const isWanted = this.#starting() < this.#waiting.size;
    if (isWanted && workers.length - held.length < cores) void this.#start();
  }

  #starting(): number {
    return this.#sound().filter((worker) => !this.#busy.has(worker) && !this.#idle.has(worker))
      .length;
  }

  async #start(): Promise<void> {
    const { signal } = this.#closing;
    if (signal.aborted || this.#sound().length >= SIZE) return;
    const worker = new WorkerProcess(this.#config);
    this.#all.add(worker);
    void worker.ended.then(() => {
      this.#all.delete(worker);
      this.#leaveIdle(worker);
    });
    try {
      await worker.perform("start", this.boxToOpen, { signal });
      this.#offer(worker);
    } catch (cause) {
      worker.kill();
      if (this.#sound().length > 0) return;
      const error = new Error("A process for DuckDB could not be started.", { cause });
      for (const { fail } of this.#waiting) fail(error);
    }
  }

  #sound(): WorkerProcess[] {
    return [...this.#all].filter(({ isSound }) => isSound);
  }
}

const EVICTED = new Error("Evicted");

/** `AbortSignal.any` would leave a trace of every query on signals that last as long as the server. */
function link(target: AbortController, ...sources: (AbortSignal | undefined)[]): () => void {
  const links = sources.flatMap((source) => {
    if (source?.aborted) target.abort(source.reason);
    return source ? addAbortListener(source, () => target.abort(source.reason)) : [];
  });
  return () => {
    for (const each of links) each[Symbol.dispose]();
  };
}
