import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { ModelChoice } from "../../src/wire/models.ts";
import { useHealth } from "../client/queries.ts";

/** In session storage, so that a key typed here goes when the tab does. */
export const useModelChoice = create<{ choice?: ModelChoice }>()(
  persist(() => ({}), {
    name: "plumbline.model",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** The model that would answer: this tab's, or else the server's. */
export function useModelName(): string | undefined {
  const chosen = useModelChoice(({ choice }) => choice?.model);
  const served = useHealth().data?.model;
  return chosen ?? (served?.available ? served.detail : undefined);
}
