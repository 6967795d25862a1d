import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { statusOf } from "../runs/store.ts";
import { createRouter, type HttpServices, type Router, repliesWith } from "./router.ts";

export function metricsRoutes({ runs, engine }: HttpServices): Router {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });
  gauge("plumbline_runs_live", "Runs going on in this process", () => runs.liveCount);
  gauge("plumbline_workers", "Child processes that hold DuckDB", () => engine.load().workers);
  gauge("plumbline_workers_busy", "Workers that are at work", () => engine.load().busy);
  gauge("plumbline_queries_waiting", "Queries that wait for a worker", () => engine.load().waiting);
  const durations = new Histogram({
    name: "plumbline_run_seconds",
    help: "How long runs took, by how they ended",
    labelNames: ["status"],
    buckets: [0.1, 0.5, 1, 2, 5, 10, 30, 60, 180, 600],
    registers,
  });
  const tokens = new Counter({
    name: "plumbline_model_tokens_total",
    help: "Tokens sent to and written by models",
    labelNames: ["provider", "direction"],
    registers,
  });
  runs.on("ended", (ending, seconds, usage) => {
    durations.observe({ status: statusOf(ending) }, seconds);
    for (const { provider = "unknown", inputTokens = 0, outputTokens = 0 } of usage) {
      tokens.inc({ provider, direction: "input" }, inputTokens);
      tokens.inc({ provider, direction: "output" }, outputTokens);
    }
  });

  return createRouter().openapi(
    {
      method: "get",
      path: "/metrics",
      summary: "This process's figures",
      responses: repliesWith("Prometheus text"),
    },
    async (c) => c.text(await registry.metrics(), 200, { "Content-Type": registry.contentType }),
  );
}
