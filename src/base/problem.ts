import type { z } from "zod";

/** What a call must know from the user before it can go on. */
export interface Question {
  /** For the user, who may also answer in words of their own. */
  text: string;
  options: Option[];
  /** What the first option agrees to, for the rest of the thread. */
  consent?: string;
}

export interface Option {
  /** On its button. */
  label: string;
  /** Choosing it makes the call again, with these in place of its own. Without them, it is not made. */
  arguments?: Record<string, unknown>;
}

export interface ProblemOptions {
  /** The next move, when it does not fit in the detail. */
  fixHint?: string;
  /** What a person is told instead, when the detail or the hint is written for a model. */
  plain?: string;
  /** The HTTP status, should this reach a route. Default 422. */
  status?: number;
  /** What the user could be asked, to settle it. See `asking`. */
  question?: Question;
  cause?: unknown;
}

/** How a problem reads in a tool result and in an HTTP reply. */
export interface ProblemBody {
  error: string;
  detail: string;
  fix_hint?: string;
}

/** A failure that a person or a model can act on: a machine-readable kind and a sentence. */
export class Problem extends Error {
  override readonly name = "Problem";
  readonly kind: string;
  readonly status: number;
  readonly fixHint: string | undefined;
  readonly plain: string | undefined;
  readonly question: Question | undefined;

  constructor(kind: string, detail: string, options: ProblemOptions = {}) {
    super(detail, { cause: options.cause });
    this.kind = kind;
    this.status = options.status ?? 422;
    this.fixHint = options.fixHint;
    this.plain = options.plain;
    this.question = options.question;
  }

  toJSON(): ProblemBody {
    return {
      error: this.kind,
      detail: this.message,
      ...(this.fixHint && { fix_hint: this.fixHint }),
    };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system or SQLSTATE code of an error, or of the first cause that has one. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error && typeof error.code === "string" ? error.code : codeOf(error.cause);
}

/** One line that names each wrong field. */
export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}
