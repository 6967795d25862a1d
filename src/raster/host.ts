import { MessageChannel, type MessagePort } from "node:worker_threads";
import { Problem, type ProblemBody } from "../base/problem.ts";
import { eitherSignal } from "../base/waiting.ts";

/** What a worker needs of the main thread, which alone reaches the network and DuckDB. */
export interface Host {
  /** Undefined if there is no such file, which for a tile of a dataset is no fault. */
  read(file: string, offset: number, length: number): Promise<Uint8Array | undefined>;
  /** Each pair is x, then y. One that has no place in the other system comes back not finite. */
  project(pairs: Float64Array, from: string, to: string): Promise<Float64Array>;
  progress(done: number, total: number): Promise<void>;
}

export type Hosted<Task> = Task & { port: MessagePort };

/** A Problem's class does not survive the way back from a worker. */
export type Outcome<Result> = { result: Result } | { refusal: ProblemBody };

interface Request {
  id: number;
  name: keyof Host;
  given: never[];
}

/** On the main thread: answers a task's requests while it runs. A failed one ends the task. */
export async function hosting<Result>(
  host: Host,
  signal: AbortSignal | undefined,
  start: (port: MessagePort, signal: AbortSignal) => Promise<Outcome<Result>>,
): Promise<Result> {
  const { port1: ours, port2: theirs } = new MessageChannel();
  const failure = new AbortController();
  ours.on("message", ({ id, name, given }: Request) => {
    const answering: Promise<unknown> = Reflect.apply(host[name], host, given);
    answering.then(
      (answer) => ours.postMessage({ id, answer }),
      (error) => failure.abort(error),
    );
  });
  try {
    const outcome = await start(theirs, eitherSignal(failure.signal, signal));
    if ("result" in outcome) return outcome.result;
    const { error, detail, fix_hint } = outcome.refusal;
    throw new Problem(error, detail, { fixHint: fix_hint });
  } catch (error) {
    throw failure.signal.reason ?? error;
  } finally {
    ours.close();
  }
}

/** In a worker: makes a task of a function that needs the host. */
export function hosted<Task, Result>(work: (task: Task, host: Host) => Promise<Result>) {
  return async ({ port, ...task }: Hosted<Task>): Promise<Outcome<Result>> => {
    const waiting = new Map<number, (answer: never) => void>();
    port.on("message", ({ id, answer }: { id: number; answer: never }) => {
      waiting.get(id)?.(answer);
      waiting.delete(id);
    });
    let id = 0;
    const asking =
      (name: keyof Host) =>
      (...given: unknown[]) =>
        new Promise<never>((resolve) => {
          waiting.set(++id, resolve);
          port.postMessage({ id, name, given });
        });
    const host = { read: asking("read"), project: asking("project"), progress: asking("progress") };
    try {
      return { result: await work(task as Task, host) };
    } catch (error) {
      if (error instanceof Problem) return { refusal: error.toJSON() };
      throw error;
    } finally {
      port.close();
    }
  };
}
