import type { ToolContext } from "../../../tools/tool.ts";

/** Hides the layers whose keys hold any of `keys`. Two maps of who is in reach cannot be read at once. */
export async function hideEarlier(
  { thread, updateMap }: ToolContext,
  keys: string[],
): Promise<void> {
  const earlier = (await thread.values.list()).filter(({ key }) =>
    keys.some((part) => key.includes(part)),
  );
  if (earlier.length === 0) return;
  const names = new Set(earlier.map(({ name }) => name));
  await updateMap((intent) => ({
    ...intent,
    "plumbline:layers": intent["plumbline:layers"].map((layer) =>
      names.has(layer.id) ? { ...layer, visible: false } : layer,
    ),
  }));
}
