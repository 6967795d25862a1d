import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { outsideServer } from "./outside-tools.mjs";

await outsideServer(["whoami", "pid", "chatter", "exit"], { exit: () => process.exit(1) }).connect(
  new StdioServerTransport(),
);
