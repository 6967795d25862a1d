export { bufferAll } from "./buffer-task.ts";
export { fromWebMap } from "./drawn.ts";
