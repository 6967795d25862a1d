import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import type { Drive } from "./drive.ts";

export const LISTED = "id,name,mimeType,size,modifiedTime";

export const listedSchema = z.object({
  id: z.string(),
  name: z.string(),
  mimeType: z.string(),
  size: z.string().optional(),
  modifiedTime: z.string().optional(),
});

const fileSchema = listedSchema.extend({
  createdTime: z.string().optional(),
  // Files on a shared drive have none.
  owners: z.array(z.object({ displayName: z.string().optional() })).default([]),
  permissionIds: z.array(z.string()).optional(),
  shortcutDetails: z.object({ targetId: z.string() }).optional(),
});

export type Listed = z.output<typeof listedSchema>;

export async function describeFile(drive: Drive, id: string, signal: AbortSignal) {
  const fields = `${LISTED},createdTime,owners(displayName),permissionIds,shortcutDetails(targetId)`;
  return fileSchema.parse(await drive.json(pathOf(id), { fields }, signal));
}

/** People paste a file's link as often as its id. */
export function idOf(given: string): string {
  const id = given.match(/(?:\/d\/|\/folders\/|[?&]id=)([\w-]+)/)?.[1] ?? given.trim();
  if (/^[\w-]+$/.test(id)) return id;
  throw new Problem("invalid_arguments", `${cut(given, 80)} is not a Drive id or link.`);
}

export function pathOf(id: string): string {
  return `/files/${idOf(id)}`;
}
