import { monitorEventLoopDelay } from "node:perf_hooks";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { statusOf } from "../runs/store.ts";
import { createRouter, type HttpServices, type Router, repliesWith } from "./router.ts";

export function metricsRoutes({ runs }: HttpServices): Router {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read());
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

  const delay = monitorEventLoopDelay({ resolution: 10 });
  delay.enable();
  gauge("plumbline_runs_live", "Runs going on in this process", () => runs.liveCount);
  gauge("process_resident_memory_bytes", "Resident memory", () => process.memoryUsage.rss());
  gauge(
    "nodejs_heap_size_used_bytes",
    "JavaScript heap in use",
    () => process.memoryUsage().heapUsed,
  );
  gauge(
    "nodejs_eventloop_lag_p99_seconds",
    "99th percentile of the event loop's delay since the last scrape",
    () => {
      const seconds = delay.percentile(99) / 1e9;
      delay.reset();
      return seconds;
    },
  );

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
