import { isRecord } from "../base/json.ts";
import { asking } from "../base/question.ts";
import type { Tool } from "./tool.ts";

/**
 * Someone who writes a call themselves, as a command or over MCP, may agree in advance with the
 * argument `consent`. A model may not agree for its user.
 */
export function takeConsent({
  arguments: given,
  byModel,
  tool,
}: {
  arguments: unknown;
  byModel?: boolean;
  tool: Tool;
}): {
  given: unknown;
  agreed: boolean;
} {
  if (byModel || !isRecord(given) || tool.inputSchema.properties?.consent)
    return { given, agreed: false };
  const { consent, ...rest } = given;
  return { given: rest, agreed: consent === true || consent === "true" };
}

export function askingConsent(subject: string, text: string): Error {
  const options = [{ label: "Yes", arguments: {} }, { label: "No" }];
  return asking("consent_required", { text, options, consent: subject });
}
