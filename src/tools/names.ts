/** What every provider accepts as a tool's name. */
export const TOOL_NAME = /^[a-zA-Z_][\w-]{0,63}$/;

/** Parts an outside server's name from its tool's. No other tool's name has it. */
export const SERVER_SEPARATOR = "__";

/** A toolset's name is part of a URL, of a value's key and of its outside tools' names. */
export const TOOLSET_NAME = /^(?!.*__)[a-z]([\w-]{0,46}[a-z\d])?$/i;

/** Paths and key prefixes that the server uses itself. */
export const RESERVED_NAMES: readonly string[] =
  "agent agents api assets auth docs mcp models skill t threads views".split(" ");
