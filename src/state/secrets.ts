import { LRUCache } from "lru-cache";
import { customAlphabet } from "nanoid";
import { fillMarks, isMark, REMOVED, replaceSecrets, type Secret } from "../base/addresses.ts";
import { Problem } from "../base/problem.ts";

const KEPT_MS = 3_600_000;
const MAX_KEPT_CHARACTERS = 16e6;

const newTag = customAlphabet("23456789abcdefghjkmnpqrstuvwxyz", 6);

/** Pairs of a secret and its mark, both ways. They are in this process's memory, and nowhere else. */
export type SecretMemory = LRUCache<string, string>;

export function createSecretMemory(): SecretMemory {
  return new LRUCache({
    ttl: KEPT_MS,
    updateAgeOnGet: true,
    maxSize: MAX_KEPT_CHARACTERS,
    sizeCalculation: (value, key) => value.length + key.length,
  });
}

/**
 * The secrets in one user's addresses. A model, the log and the thread get a mark in the place of
 * each, such as `?jwt=REMOVED_k3f9x2`. Only a tool gets it back, and only for the host that it came with.
 */
export class Secrets {
  readonly #memory: SecretMemory;
  readonly #owner: string;

  constructor(memory: SecretMemory, owner: string) {
    this.#memory = memory;
    this.#owner = owner;
  }

  /** Takes every possible secret out of a text. */
  hide(text: string): string {
    return replaceSecrets(text, (secret) => {
      if (isMark(secret.value)) return secret.value;
      const mark = this.#memory.get(this.#key(secret)) ?? `${REMOVED}_${newTag()}`;
      this.#memory.set(this.#key(secret), mark);
      this.#memory.set(this.#key({ ...secret, value: mark }), secret.value);
      return mark;
    });
  }

  /** Takes out only those that the user gave. Other addresses in a tool's result are its data. */
  hideKnown(text: string): string {
    return replaceSecrets(text, (secret) =>
      isMark(secret.value) ? secret.value : (this.#memory.get(this.#key(secret)) ?? secret.value),
    );
  }

  /** A tool's argument as the user wrote it. */
  reveal(argument: string): string {
    return fillMarks(argument, (mark) => {
      const value = this.#memory.get(this.#key(mark));
      if (value !== undefined) return value;
      throw new Problem(
        "secret_needed",
        `The ${mark.parameter} in the address at ${mark.host} may be a secret, so it was not stored. Send the whole address again.`,
      );
    });
  }

  #key({ host, parameter, value }: Secret): string {
    return JSON.stringify([this.#owner, host, parameter, value]);
  }
}
