import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { statusOf } from "../runs/store.ts";
import { createRouter, type HttpServices, type Router, repliesWith } from "./router.ts";

export function metricsRoutes({ runs }: HttpServices): Router {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  new Gauge({
    name: "plumbline_runs_live",
    help: "Runs going on in this process",
    registers,
    collect() {
      this.set(runs.liveCount);
    },
  });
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
  runs.on("ended", (ending, seconds) => {
    durations.observe({ status: statusOf(ending) }, seconds);
    for (const { provider = "unknown", inputTokens = 0, outputTokens = 0 } of ending.usage ?? []) {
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
