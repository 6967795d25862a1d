import { startShare } from "./start.tsx";

startShare();
