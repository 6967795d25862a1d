/** A message that is one address, and nothing else. */
export function isLink(message: string): boolean {
  return /^(https?|s3):\/\/\S+$/i.test(message.trim());
}

/** A message that runs tools with no model in between. */
export function isCommand(message: string): boolean {
  return message.startsWith("/") || isLink(message);
}
