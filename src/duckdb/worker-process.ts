import { type ChildProcess, fork } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { runnable } from "../base/workers.ts";
import type { Config } from "../config/index.ts";
import {
  type Batch,
  type InputOf,
  type Reply,
  type Request,
  type ResultOf,
  type TaskName,
  TOO_LARGE,
  type WorkerSettings,
} from "./worker/protocol.ts";

/** Most statements stop at an interrupt, which keeps their worker warm. The rest are killed. */
const INTERRUPT_GRACE_MS = 250;
/** Reading the largest upload needs this much, however little is allowed to a query. */
const MIN_OWN_MEMORY_MB = 2048;

export interface TaskOptions {
  signal: AbortSignal;
  /** Its temporary tables are kept until `reset`. */
  inSession?: boolean;
  onBatch?(batch: Batch): void;
}

/** The server's end of one child process. */
export class WorkerProcess {
  /** Settles when the process has gone, and its files with it. */
  readonly ended: Promise<void>;
  /** False once it has died, or should. */
  isSound = true;
  /** Called when a task has used a second of processor time. */
  onHeavy: (() => void) | undefined;
  #isHeavy = false;
  #givesWay = false;
  #inSession = false;
  readonly #child: ChildProcess;
  #onReply: ((reply: Reply) => void) | undefined;
  #onExit: (() => void) | undefined;

  constructor(config: Config) {
    const id = newId();
    const settings: WorkerSettings = {
      extensionDir: config.DUCKDB_EXTENSION_DIR,
      memoryMb: {
        own: Math.max(config.QUERY_MEMORY_MB, MIN_OWN_MEMORY_MB),
        box: config.QUERY_MEMORY_MB,
      },
      folders: {
        spill: join(config.DATA_DIR, `spill-${id}`),
        boxSpill: join(config.DATA_DIR, `spill-${id}-box`),
        box: join(config.cacheDir, "scratch", id),
      },
    };
    const { filename, execArgv } = runnable(new URL("./worker/main.ts", import.meta.url));
    const { HOME, PATH, SystemRoot, TMPDIR } = process.env;
    this.#child = fork(new URL(filename), [JSON.stringify(settings)], {
      execArgv: [...execArgv, "--max-semi-space-size=4", "--max-old-space-size=1024"],
      // It runs what users wrote, so it is given no secrets. It has one task at a time, and
      // one thread that stays warm does that sooner than four by turns.
      env: { HOME, PATH, SystemRoot, TMPDIR, UV_THREADPOOL_SIZE: "1" },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.#child.on("message", (reply: Reply) => this.#onReply?.(reply));
    this.ended = new Promise<void>((resolve) => {
      // "close" comes after the last message, and also when the process never started.
      this.#child.on("error", () => {}).once("close", resolve);
    }).then(async () => {
      this.isSound = false;
      this.#onExit?.();
      for (const folder of Object.values(settings.folders)) {
        await rm(folder, { recursive: true, force: true }).catch(() => {});
      }
    });
  }

  /** One task at a time. By the time this settles, the worker has stopped doing it. */
  perform<Name extends TaskName>(
    name: Name,
    input: InputOf<Name>,
    { signal, inSession = false, onBatch }: TaskOptions,
  ): Promise<ResultOf<Name>> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.#child.exitCode !== null || this.#child.signalCode !== null) throw crashed();
      let grace: NodeJS.Timeout | undefined;
      let death = crashed;
      const stop = () => {
        this.#send({ type: "interrupt" });
        grace = setTimeout(() => this.kill(), INTERRUPT_GRACE_MS);
      };
      const settle = (error: Error | undefined, result?: unknown) => {
        clearTimeout(grace);
        signal.removeEventListener("abort", stop);
        this.#onReply = this.#onExit = undefined;
        if (signal.aborted) reject(signal.reason);
        else if (error) reject(error);
        else resolve(result as ResultOf<Name>);
      };
      signal.addEventListener("abort", stop, { once: true });
      this.#onExit = () => settle(death());
      this.#onReply = (reply) => {
        if (reply.type === "batch") return onBatch?.(reply.batch);
        if (reply.type === "heavy") {
          this.#isHeavy = true;
          return this.onHeavy?.();
        }
        if (reply.type === "out_of_memory") {
          death = outOfMemory;
          return this.kill();
        }
        // A priority cannot be raised again without privileges.
        if (reply.spent || this.#givesWay) this.isSound = false;
        if (reply.type === "done") settle(undefined, reply.result);
        else settle(failure(reply));
      };
      this.#inSession = inSession;
      this.#send({ type: "task", name, input, inSession });
    });
  }

  /** If its task is heavy, it lets other work have the cores first. */
  giveWay(): void {
    if (!this.#isHeavy || this.#givesWay) return;
    this.#givesWay = true;
    this.#send({ type: "give_way" });
  }

  reset(): void {
    this.#isHeavy = false;
    this.onHeavy = undefined;
    if (this.#inSession) this.#send({ type: "reset" });
  }

  /** Whether the server's process must stay for this one. */
  keepAlive(wanted: boolean): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[wanted ? "ref" : "unref"]();
  }

  kill(): void {
    this.isSound = false;
    this.keepAlive(true);
    this.#child.kill("SIGKILL");
  }

  #send(request: Request): void {
    if (this.#child.connected) this.#child.send(request, () => {});
  }
}

function failure({ message, code }: { message: string; code?: string }): Error {
  if (message.startsWith("Out of Memory Error")) return outOfMemory();
  if (code !== TOO_LARGE) return Object.assign(new Error(message), code && { code });
  return new Problem("too_large", message, {
    fixHint: "Ask for fewer rows or columns, or simplify the shapes with query.",
  });
}

function outOfMemory(): Problem {
  return new Problem("out_of_memory", "That needs more memory than one call may use.", {
    fixHint: "Use fewer rows or simpler shapes. QUERY_MEMORY_MB raises the limit.",
  });
}

function crashed(): Problem {
  return new Problem("crashed", "The process that was doing this work crashed. Nothing was lost.", {
    fixHint: "Try again. If it crashes again, use fewer rows or simpler shapes.",
  });
}
