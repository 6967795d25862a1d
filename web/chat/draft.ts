import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

/** What is typed and not yet sent. It outlives a change of thread, and a reload. */
export const useDraft = create<{ text: string }>()(
  persist(() => ({ text: "" }), {
    name: "plumbline.draft",
    storage: createJSONStorage(() => sessionStorage),
  }),
);
