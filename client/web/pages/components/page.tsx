import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { recall, remember } from "../memory";

const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

/** The system's theme, until the user chooses one. */
function ThemeButton() {
  const wanted = () => recall<boolean>("localStorage", "dark") ?? SYSTEM_IS_DARK.matches;
  const [isDark, setDark] = useState(wanted);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    SYSTEM_IS_DARK.onchange = () => setDark(wanted());
  }, [isDark]);
  const toggle = () => {
    remember("localStorage", "dark", isDark === SYSTEM_IS_DARK.matches ? !isDark : null);
    setDark(!isDark);
  };
  return (
    <button id="theme" type="button" onClick={toggle}>
      {isDark ? "Light" : "Dark"}
    </button>
  );
}

export function Header({ children }: { children: ComponentChildren }) {
  return (
    <header>
      <div>{children}</div>
      <ThemeButton />
    </header>
  );
}

export function useTitle(title: string): void {
  useLayoutEffect(() => void (document.title = `${title} – logmill`), [title]);
}
