import { isRecord, parseJson } from "../../src/base/json.ts";
import { Problem } from "../../src/base/problem.ts";
import type { ApiSchema } from "../../src/http/resources.ts";

type Methods<Path extends keyof ApiSchema> = keyof ApiSchema[Path] extends `$${infer Method}`
  ? Uppercase<Method>
  : never;

/** A method and a path that the server has, such as `GET /threads/:id`. */
export type Route = { [Path in keyof ApiSchema]: `${Methods<Path>} ${Path}` }[keyof ApiSchema];

type Field<Holder, Name> = Name extends keyof Holder ? Holder[Name] : unknown;
type Endpoint<R extends Route> = R extends `${infer Method} ${infer Path}`
  ? Field<Field<ApiSchema, Path>, `$${Lowercase<Method>}`>
  : never;
type Input<R extends Route> = Field<Endpoint<R>, "input">;

/** The path's parameters by name, with the `query` and `json` that the route's schemas take. */
export type Request<R extends Route> = Field<Input<R>, "param"> &
  (Input<R> extends { json: infer Body } ? { json: Body } : unknown) &
  Pick<RequestInit, "signal" | "keepalive" | "headers"> & { query?: Field<Input<R>, "query"> };

/** Replies that are written a piece at a time, so that no handler's type holds their body. */
interface Streamed {
  "GET /outlines/:name": GeoJSON.FeatureCollection;
  "GET /threads/:id/values/:name/features": GeoJSON.FeatureCollection;
  "GET /threads/:id/state/:key{.+}": { value: unknown };
}

export type Reply<R extends Route> = R extends keyof Streamed
  ? Streamed[R]
  : Field<Extract<Endpoint<R>, { status: 200 }>, "output">;

/** Emits `signed-out` when the server asks for a login. */
export const login = new EventTarget();

/** Entries of the query that are null or undefined are left out, and a list is repeated. */
export function apiUrl<R extends Route>(route: R, request: Request<R>): string {
  const parts = new Map<string, unknown>(Object.entries(request));
  const path = route
    .replace(/^\w+ /, "")
    .replace(/:(\w+)[^/]*/g, (_, name) => encodeURIComponent(String(parts.get(name))));
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(request.query ?? {})) {
    for (const value of [given ?? []].flat()) search.append(name, String(value));
  }
  return `${location.origin}/api${path}${search.size > 0 ? `?${search}` : ""}`;
}

export function unreachable(cause?: unknown): Problem {
  const detail = "Plumbline's server is not answering. Check that it is running, then try again.";
  return new Problem("unreachable", detail, { status: 0, cause });
}

/** The Problem that a failed reply describes. */
export function problemOf(status: number, text: string): Problem {
  if (status === 401) login.dispatchEvent(new Event("signed-out"));
  const body = parseJson(text);
  if (!isRecord(body) || typeof body.detail !== "string") {
    return new Problem("http_error", `The server answered with status ${status}.`, { status });
  }
  const fixHint = typeof body.fix_hint === "string" ? body.fix_hint : undefined;
  return new Problem(String(body.error), body.detail, { status, fixHint });
}

/** A successful response, or a Problem that carries the server's own sentence and status. */
export async function request<R extends Route>(route: R, sent: Request<R>): Promise<Response> {
  const { signal, keepalive } = sent;
  const [method] = route.split(" ");
  const headers = new Headers(sent.headers);
  const body = "json" in sent ? JSON.stringify(sent.json) : undefined;
  if (body) headers.set("Content-Type", "application/json");
  const init = { method, headers, body, signal, keepalive };
  const response = await fetch(apiUrl(route, sent), init).catch((cause: unknown) => {
    throw signal?.aborted ? cause : unreachable(cause);
  });
  if (!response.ok) throw problemOf(response.status, await response.text());
  return response;
}

export async function api<R extends Route>(route: R, sent: Request<R>): Promise<Reply<R>> {
  return (await request(route, sent)).json();
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof Problem && error.status === status;
}
