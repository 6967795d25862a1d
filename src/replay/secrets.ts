import { fillMarks, isMark, REMOVED, replaceSecrets, type Secret } from "../base/addresses.ts";
import { mapStrings } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { isOnlyShown } from "../tools/secrets.ts";
import type { NeededSecret } from "../wire/replays.ts";

interface Step {
  arguments: Record<string, unknown>;
}

/** Values by name: the environment, or what the page asked for. */
export type GivenSecrets = Readonly<Record<string, string | undefined>>;

const keyOf = ({ host, parameter, value }: Secret) => JSON.stringify([host, parameter, value]);

/** Marks what a thread from 0.1.0 holds in the open. Different secrets get different marks. */
export function secretMarker(): (text: string) => string {
  const marks = new Map<string, string>();
  return (text) =>
    replaceSecrets(text, (secret) => {
      if (isMark(secret.value)) return secret.value;
      if (!marks.has(keyOf(secret))) marks.set(keyOf(secret), `${REMOVED}_${marks.size + 1}`);
      return marks.get(keyOf(secret)) ?? REMOVED;
    });
}

/** The secrets that were taken out of a recipe's addresses, each under a name that a person can supply it by. */
export class RecipeSecrets {
  readonly #needed = new Map<string, NeededSecret>();

  constructor(steps: Step[]) {
    const uses = new Map<string, number>();
    const note = (mark: Secret) => {
      if (this.#needed.has(keyOf(mark))) return mark.value;
      const stem = nameOf(mark);
      const use = (uses.get(stem) ?? 0) + 1;
      uses.set(stem, use);
      const { host, parameter } = mark;
      const name = use > 1 ? stem.replace("SECRET", `SECRET${use}`) : stem;
      this.#needed.set(keyOf(mark), { name, host, parameter });
      return mark.value;
    };
    for (const step of steps) inMarks(step, note);
  }

  get needed(): NeededSecret[] {
    return [...this.#needed.values()];
  }

  missingFrom(given: GivenSecrets = {}): string[] {
    return this.needed.map(({ name }) => name).filter((name) => !given[name]?.trim());
  }

  /** A step's arguments with their secrets. Throws, naming all that the recipe lacks, if one of its own is missing. */
  fill(step: Step, given: GivenSecrets = {}): Step["arguments"] {
    const lookUp = (mark: Secret) => {
      const value = given[this.#needed.get(keyOf(mark))?.name ?? ""]?.trim();
      if (value) return value.replace(/[\s&#]/g, encodeURIComponent);
      const names = this.missingFrom(given).join(", ");
      throw new Problem(
        "secret_needed",
        `Its address had secrets, which no recipe holds. Set ${names}.`,
      );
    };
    return inMarks(step, lookUp);
  }
}

function inMarks(step: Step, lookUp: (mark: Secret) => string): Step["arguments"] {
  // Version 1 wrote the bare word for every secret.
  const asMark = ({ value }: Secret) => (value === REMOVED ? `${REMOVED}_0` : value);
  return mapStrings(step.arguments, (text, key) =>
    isOnlyShown(key) ? text : fillMarks(replaceSecrets(text, asMark), lookUp),
  );
}

/**
 * Comes from where the secret is sent, and not from the recipe's own words. So a recipe cannot ask for
 * OPENAI_API_KEY, or for one host's key on behalf of another.
 */
function nameOf({ host, parameter }: Secret): string {
  const words = `${parameter}_FOR_${host.replaceAll("-", "__")}`;
  return `SECRET_${words.replace(/\W/g, "_").toUpperCase()}`;
}
