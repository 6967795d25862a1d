import type { Event, Message, TokenUsage } from "@ag-ui/core";
import type { TurnPlan } from "../agent/plan.ts";
import type { Turn } from "../agent/turn.ts";
import { Problem } from "../base/problem.ts";
import { watchWaits } from "../base/waiting.ts";
import type { Database } from "../postgres/database.ts";
import { errored, finished, SNAPSHOT } from "./endings.ts";
import { LiveLog } from "./live-log.ts";
import { CANCELLED, type LiveRun } from "./live-runs.ts";
import { EventReporter, toolStateOf } from "./reporter.ts";
import type { Ending, RunKey } from "./store.ts";
import { reportWaits } from "./waits.ts";

export interface Execution extends LiveRun {
  /** Of this run's own model calls. */
  usage: TokenUsage[];
  /** Does the work and stores how it ended. Never throws. */
  run(plan: TurnPlan): Promise<Ending>;
}

/** Sets up a turn whose first event is about to be stored. Its earlier runs have `spent` tokens. */
export function prepare(
  database: Database,
  key: RunKey,
  started: Event,
  given: Omit<Turn, "runId" | "reporter" | "signal">,
  spent: TokenUsage[] = [],
): Execution {
  const stop = new AbortController();
  const log = new LiveLog(database, key, started, (reason) => {
    execution.lost = reason;
    stop.abort(reason);
  });
  const reporter = new EventReporter(started, toolStateOf(given.entries), log);
  const usage = () => [...spent, ...reporter.usages];
  const named = { threadId: given.thread.name, id: key.id };

  async function endingOf(plan: TurnPlan): Promise<Ending> {
    try {
      const turn = { ...given, runId: key.id, reporter, signal: stop.signal };
      watchWaits(stop.signal, reportWaits(reporter, key.id, stop.signal));
      const asked = await plan(turn);
      return finished(named, { asked, usage: usage() });
    } catch (thrown) {
      const error: unknown = stop.signal.aborted ? stop.signal.reason : thrown;
      if (error === CANCELLED) return finished(named, { cancelled: true, usage: usage() });
      if (error instanceof Problem) return errored(error, usage());
      given.services.log.error({ error }, "A run failed unexpectedly");
      return errored(
        new Problem(
          "internal_error",
          `The run failed. The server's log has more, under ${key.id}.`,
        ),
        usage(),
      );
    }
  }

  const execution: Execution = {
    log,
    stop,
    usage: reporter.usages,
    messages: (): Message[] => [...given.history.flat(), ...reporter.messages],
    async run(plan) {
      const ending = await endingOf(plan);
      reporter.endAll();
      await log.end("runId" in ending ? [SNAPSHOT, ending] : [ending], reporter.messages);
      return ending;
    },
  };
  return execution;
}
