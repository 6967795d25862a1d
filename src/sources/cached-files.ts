import { setMaxListeners } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { touch, writeAtomically } from "../base/files.ts";
import { shareWaits } from "../base/waiting.ts";

export type Write = (file: string, signal: AbortSignal) => Promise<unknown>;

interface Job {
  done: Promise<void>;
  controller: AbortController;
  askers: number;
}

/** Files that are made when first asked for. Askers share the work; it stops when the last leaves. */
export class CachedFiles {
  readonly #jobs = new Map<string, Job>();
  readonly #unfinished = new Set<Job>();

  /** Gives `path` once it is there. */
  async ensure(path: string, signal: AbortSignal | undefined, write: Write): Promise<string> {
    if (touch(path)) return path;
    signal?.throwIfAborted();
    const job = this.#jobs.get(path) ?? this.#start(path, write, signal);
    job.askers++;
    let leave = () => {};
    try {
      await new Promise((resolve, reject) => {
        leave = () => reject(signal?.reason);
        signal?.addEventListener("abort", leave);
        job.done.then(resolve, reject);
      });
      return path;
    } finally {
      signal?.removeEventListener("abort", leave);
      if (--job.askers === 0) {
        this.#jobs.delete(path);
        job.controller.abort();
      }
    }
  }

  async json<Content>(
    path: string,
    signal: AbortSignal | undefined,
    make: (signal: AbortSignal) => Promise<Content>,
  ): Promise<Content> {
    await this.ensure(path, signal, async (file, shared) =>
      writeFile(file, JSON.stringify(await make(shared))),
    );
    return JSON.parse(await readFile(path, "utf8"));
  }

  /** Cancels everything, and waits until it has stopped. */
  async close(): Promise<void> {
    const jobs = [...this.#unfinished];
    for (const { controller } of jobs) controller.abort();
    await Promise.allSettled(jobs.map(({ done }) => done));
  }

  #start(path: string, write: Write, first: AbortSignal | undefined): Job {
    const controller = new AbortController();
    setMaxListeners(Number.POSITIVE_INFINITY, controller.signal);
    shareWaits(controller.signal, first);
    const make = async () => {
      // Another job may have finished it while this asker was looking.
      if (touch(path)) return;
      await writeAtomically(path, (file) => write(file, controller.signal));
    };
    const done = make().finally(() => this.#unfinished.delete(job));
    const job: Job = { done, controller, askers: 0 };
    this.#jobs.set(path, job);
    this.#unfinished.add(job);
    return job;
  }
}
