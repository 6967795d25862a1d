import type { ExtractSchema } from "hono/types";
import type { loginRoutes } from "./access/login.ts";
import { citationRoutes } from "./citations.ts";
import { fileRoutes } from "./files.ts";
import { gibsRoutes } from "./gibs.ts";
import { libraryRoutes } from "./library.ts";
import { mapRoutes } from "./map.ts";
import { modelRoutes } from "./models.ts";
import { outlineRoutes } from "./outlines.ts";
import { recipeRoutes } from "./recipes.ts";
import { rowRoutes } from "./rows.ts";
import { runRoutes } from "./runs.ts";
import { shareRoutes } from "./shares.ts";
import { stateRoutes } from "./state.ts";
import { healthRoutes, workbenchRoutes } from "./status.ts";
import { styleRoutes } from "./styles.ts";
import { threadRoutes } from "./threads.ts";
import { tileRoutes } from "./tiles.ts";
import { viewRoutes } from "./views.ts";

/** Served at the root and again under `/api`. */
export const RESOURCES = [
  healthRoutes,
  runRoutes,
  threadRoutes,
  stateRoutes,
  mapRoutes,
  fileRoutes,
  rowRoutes,
  citationRoutes,
  tileRoutes,
  styleRoutes,
  libraryRoutes,
  recipeRoutes,
  shareRoutes,
  viewRoutes,
  workbenchRoutes,
  modelRoutes,
  outlineRoutes,
  gibsRoutes,
] as const;

type Resource = (typeof RESOURCES)[number] | typeof loginRoutes;

/** What each route takes and answers, by path and method. The page's client is typed by it. */
export type ApiSchema = ExtractSchema<ReturnType<Resource>>;
