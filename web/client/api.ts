import { isRecord, parseJson } from "../../src/base/json.ts";
import { Problem } from "../../src/base/problem.ts";

type Query = Record<string, string | number | boolean | null | undefined>;

export interface RequestOptions extends Omit<RequestInit, "body"> {
  /** Entries that are null or undefined are left out. */
  query?: Query;
  /** Sent as the body. The method is then POST, unless another is given. */
  json?: unknown;
  body?: FormData;
}

/** Emits `signed-out` when the server asks for a login. */
export const session = new EventTarget();

/** `threadPath(id, "state", name)`, with each part escaped. */
export function threadPath(threadId: string, ...parts: string[]): string {
  return `/threads/${[threadId, ...parts].map(encodeURIComponent).join("/")}`;
}

export function apiUrl(path: string, query: Query = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) search.set(name, String(value));
  }
  return `${location.origin}/api${path}${search.size > 0 ? `?${search}` : ""}`;
}

export function unreachable(cause?: unknown): Problem {
  const detail = "Plumbline's server is not answering. Check that it is running, then try again.";
  return new Problem("unreachable", detail, { status: 0, cause });
}

/** The Problem that a failed reply describes. */
export function problemOf(status: number, text: string): Problem {
  if (status === 401) session.dispatchEvent(new Event("signed-out"));
  const body = parseJson(text);
  if (!isRecord(body) || typeof body.detail !== "string") {
    return new Problem("http_error", `The server answered with status ${status}.`, { status });
  }
  const fixHint = typeof body.fix_hint === "string" ? body.fix_hint : undefined;
  return new Problem(String(body.error), body.detail, { status, fixHint });
}

/** A successful response, or a Problem that carries the server's own sentence and status. */
export async function request(path: string, options: RequestOptions = {}): Promise<Response> {
  const { query, json, ...init } = options;
  const headers = new Headers(init.headers);
  if (json !== undefined) headers.set("Content-Type", "application/json");
  const body = json === undefined ? init.body : JSON.stringify(json);
  const method = init.method ?? (body === undefined ? "GET" : "POST");
  const response = await fetch(apiUrl(path, query), { ...init, method, headers, body }).catch(
    (cause: unknown) => {
      throw init.signal?.aborted ? cause : unreachable(cause);
    },
  );
  if (!response.ok) throw problemOf(response.status, await response.text());
  return response;
}

export async function api<Reply>(path: string, options?: RequestOptions): Promise<Reply> {
  return (await request(path, options)).json();
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof Problem && error.status === status;
}
