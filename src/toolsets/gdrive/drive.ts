import { createSign } from "node:crypto";
import { basename } from "node:path/posix";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import type { Config } from "../../config/index.ts";
import { request } from "../../outbound/request.ts";

const SCOPE = "https://www.googleapis.com/auth/drive.readonly";
const RATE_LIMIT_RETRIES = 4;
const MAX_ITEMS = 10_000;
const MAX_PAGES = 100;
const DOWNLOAD_MS = 600_000;

const accountSchema = z.object({ client_email: z.string(), private_key: z.string() });
const tokenSchema = z.object({ access_token: z.string(), expires_in: z.number() });
const pageSchema = z.looseObject({ nextPageToken: z.string().optional() });
const faultSchema = z.object({
  error: z.object({
    message: z.string(),
    errors: z.array(z.object({ reason: z.string() })).default([]),
  }),
});

type Query = Record<string, string>;

/** A string in Drive's query language. */
export function quoted(text: string): string {
  return `'${text.replace(/[\\']/g, "\\$&")}'`;
}

/** Drive's API, read-only, as a service account. */
export class Drive {
  readonly config: Config;
  #token: { value: string; expiresAt: number } | undefined;

  constructor(config: Config) {
    this.config = config;
  }

  async json(path: string, query: Query, signal: AbortSignal): Promise<unknown> {
    const body = await this.bytes(path, { ...query, supportsAllDrives: "true" }, signal);
    return parseJson(body.toString());
  }

  /** The items of a collection, which its path ends by naming. A page may be short. */
  async list(path: string, query: Query, signal: AbortSignal) {
    const items: unknown[] = [];
    let pageToken: string | undefined;
    for (let pages = 0; pages < MAX_PAGES && items.length <= MAX_ITEMS; pages++) {
      const asked = { ...query, ...(pageToken && { pageToken }) };
      const page = pageSchema.parse(await this.json(path, asked, signal));
      items.push(...[page[basename(path)] ?? []].flat());
      pageToken = page.nextPageToken;
      if (!pageToken) break;
    }
    const isPartial = Boolean(pageToken) || items.length > MAX_ITEMS;
    return { items: items.slice(0, MAX_ITEMS), isPartial };
  }

  async bytes(path: string, query: Query, signal: AbortSignal): Promise<Buffer> {
    const url = `${this.config.GOOGLE_DRIVE_URL}/drive/v3${path}?${new URLSearchParams(query)}`;
    for (let attempt = 0; ; attempt++) {
      const headers = { authorization: `Bearer ${await this.#accessToken(signal)}` };
      const { ok, status, body } = await request(url, { headers, signal, timeoutMs: DOWNLOAD_MS });
      if (ok) return body;
      const fault = faultSchema.safeParse(parseJson(body.toString())).data?.error;
      const reason = fault?.errors[0]?.reason ?? "";
      if (status === 401) this.#token = undefined;
      const isPassing =
        status === 401 ? attempt === 0 : status === 403 && /ratelimit/i.test(reason);
      if (!isPassing || attempt === RATE_LIMIT_RETRIES)
        throw this.#explain(status, reason, fault?.message);
      await sleep(250 * 2 ** attempt, undefined, { signal });
    }
  }

  #explain(status: number, reason: string, said = "no reason"): Problem {
    if (status === 404) {
      const detail = `Drive has no such file, or it is not shared with ${this.#account.client_email}.`;
      return new Problem("not_found", detail);
    }
    if (reason === "exportSizeLimitExceeded")
      return new Problem(
        "too_large",
        "Drive exports 10 MB at most. Download the file and upload it.",
      );
    const kind = reason === "insufficientFilePermissions" ? "forbidden" : "drive_error";
    return new Problem(kind, `Drive answered ${status}: ${cut(said, 300)}`);
  }

  get #account() {
    const { data } = accountSchema.safeParse(
      parseJson(this.config.GOOGLE_SERVICE_ACCOUNT_INFO ?? ""),
    );
    if (data) return data;
    throw new Problem(
      "invalid_setting",
      "GOOGLE_SERVICE_ACCOUNT_INFO must be the JSON of a service account's key, with client_email and private_key.",
    );
  }

  async #accessToken(signal: AbortSignal): Promise<string> {
    if (this.#token && Date.now() < this.#token.expiresAt) return this.#token.value;
    const { client_email: iss, private_key: key } = this.#account;
    const aud = this.config.GOOGLE_TOKEN_URL ?? "";
    const iat = Math.floor(Date.now() / 1000);
    const claims = [
      { alg: "RS256", typ: "JWT" },
      { iss, aud, iat, exp: iat + 3600, scope: SCOPE },
    ]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const assertion = `${claims}.${createSign("RSA-SHA256").update(claims).sign(key, "base64url")}`;
    const grant_type = "urn:ietf:params:oauth:grant-type:jwt-bearer";
    const { status, body } = await request(aud, {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded" },
      body: new URLSearchParams({ grant_type, assertion }).toString(),
      signal,
    });
    const { data } = tokenSchema.safeParse(parseJson(body.toString()));
    if (!data) {
      const detail = `Google refused the key of ${iss} (${status}). Check GOOGLE_SERVICE_ACCOUNT_INFO.`;
      throw new Problem("unauthorized", detail);
    }
    this.#token = {
      value: data.access_token,
      expiresAt: Date.now() + (data.expires_in - 60) * 1000,
    };
    return data.access_token;
  }
}
