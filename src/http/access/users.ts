import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import type { Database } from "../../postgres/database.ts";

export const SESSION_SECONDS = 24 * 60 * 60;
const FREE_ATTEMPTS = 5;
const MAX_WAIT_SECONDS = 300;

export function unauthorized(detail: string): Problem {
  return new Problem("unauthorized", detail, { status: 401 });
}

/** The users of `AUTH_USERS`: their passwords, and the tokens that stand for them. */
export class Users {
  readonly #database: Database;
  readonly #passwords: Map<string, string>;
  readonly #failures = new LRUCache<string, { count: number; until: number }>({
    max: 10_000,
    ttl: 3_600_000,
  });

  constructor(config: Config, database: Database) {
    this.#database = database;
    const pairs = config.AUTH_USERS?.split(",").map((pair) => pair.trim()) ?? [];
    this.#passwords = new Map(
      pairs.map((pair) => [pair.slice(0, pair.indexOf(":")), pair.slice(pair.indexOf(":") + 1)]),
    );
  }

  /** Each failure past the first few doubles the wait for that name from that address. */
  checkPassword(name: string, password: string, address: string): void {
    const attempter = digest(`${address} ${name}`).toString("hex");
    const { count = 0, until = 0 } = this.#failures.get(attempter) ?? {};
    if (until > Date.now()) {
      const seconds = Math.ceil((until - Date.now()) / 1000);
      throw new Problem(
        "too_many_attempts",
        `Too many failed attempts. Try again in ${seconds} s.`,
        { status: 429 },
      );
    }
    const expected = this.#passwords.get(name);
    if (timingSafeEqual(digest(password), digest(expected ?? "")) && expected) {
      this.#failures.delete(attempter);
      return;
    }
    const seconds =
      count + 1 < FREE_ATTEMPTS ? 0 : Math.min(2 ** (count + 2 - FREE_ATTEMPTS), MAX_WAIT_SECONDS);
    this.#failures.set(attempter, { count: count + 1, until: Date.now() + seconds * 1000 });
    throw unauthorized("That name and password do not match.");
  }

  async issueToken(name: string): Promise<string> {
    const token = `${Buffer.from(name).toString("base64url")}.${randomBytes(32).toString("base64url")}`;
    await this.#database.query(
      "INSERT INTO sessions VALUES ($1, now() + make_interval(secs => $2))",
      [this.#hash(token), SESSION_SECONDS],
    );
    return token;
  }

  async ownerOf(token: string): Promise<string> {
    const live = await this.#database.query(
      "SELECT FROM sessions WHERE token_hash = $1 AND expires_at > now()",
      [this.#hash(token)],
    );
    if (live.length === 0)
      throw unauthorized("That token is not valid, or has expired. Sign in again.");
    return nameIn(token);
  }

  async revoke(token: string): Promise<void> {
    await this.#database.query("DELETE FROM sessions WHERE token_hash = $1", [this.#hash(token)]);
  }

  /** Keyed by the password, so that changing it, or removing the user, ends their sessions. */
  #hash(token: string): string {
    return createHmac("sha256", this.#passwords.get(nameIn(token)) ?? "")
      .update(token)
      .digest("hex");
  }
}

function nameIn(token: string): string {
  return Buffer.from(token.split(".")[0] ?? "", "base64url").toString();
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
