import { create } from "zustand";

export type Theme = "light" | "dark";
export type ThemeChoice = Theme | "system";

const STORAGE_KEY = "plumbline.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function apply(): { choice: ThemeChoice; theme: Theme } {
  const saved = localStorage.getItem(STORAGE_KEY);
  const choice = saved === "light" || saved === "dark" ? saved : "system";
  const system = prefersDark.matches ? "dark" : "light";
  const theme = choice === "system" ? system : choice;
  document.documentElement.dataset.theme = theme;
  return { choice, theme };
}

export const useTheme = create(apply);

export function chooseTheme(choice: ThemeChoice): void {
  localStorage.setItem(STORAGE_KEY, choice);
  useTheme.setState(apply());
}

prefersDark.addEventListener("change", () => useTheme.setState(apply()));
