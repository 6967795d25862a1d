import { destination, type Logger, pino } from "pino";
import { withoutSecrets } from "./addresses.ts";

export type Log = Logger;

/** JSON lines on standard error, which leaves standard output to commands and MCP. */
export function createLog(level: string): Log {
  return pino({ level, serializers: { error: describeError } }, destination(2));
}

/** Provider errors carry their request, key included, so only the words and the stack are kept, less any secret in an address. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return withoutSecrets(String(error));
  const { name, message, stack, cause } = error;
  return {
    name,
    message: withoutSecrets(message),
    stack: stack && withoutSecrets(stack),
    ...(cause !== undefined && { cause: describeError(cause) }),
  };
}
