// What a page remembers through Back and reload. A browser may deny it storage; it then forgets.
import { useLayoutEffect, useState } from "preact/hooks";

type Shelf = "sessionStorage" | "localStorage";

export function recall<Value>(shelf: Shelf, key: string): Value | null {
  try {
    return JSON.parse(window[shelf].getItem(`logmill ${key}`) ?? "null");
  } catch {
    return null;
  }
}

export function remember(shelf: Shelf, key: string, value: unknown): void {
  try {
    window[shelf].setItem(`logmill ${key}`, JSON.stringify(value));
  } catch {
    // It lasts as long as the page does.
  }
}

/** Like useState, for as long as the tab is open. */
export function useRemembered<Value>(id: string, initial: Value): [Value, (value: Value) => void] {
  const key = `${location.pathname} ${id}`;
  const [value, setValue] = useState(() => recall<Value>("sessionStorage", key) ?? initial);
  const change = (changed: Value) => {
    remember("sessionStorage", key, changed);
    setValue(changed);
  };
  return [value, change];
}

/** For a view whose content arrives later, when the browser has given up on its scroll position. */
export function useRememberedScroll(): void {
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const address = location.href;
    const key = `${location.pathname}${location.hash} scroll`;
    const target = recall<number>("sessionStorage", key) ?? 0;
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };

    // The view grows as it loads, so it is scrolled again each time until it gets there.
    let isThere = false;
    const arrive = () => (isThere = true);
    const approach = () => {
      if (isThere) return;
      scrollTo(0, target);
      if (Math.abs(scrollY - target) < 1) arrive();
    };
    const observer = new ResizeObserver(approach);
    observer.observe(document.body);
    for (const event of ["wheel", "pointerdown", "keydown"])
      addEventListener(event, arrive, options);

    const save = () => {
      if (isThere && location.href === address) remember("sessionStorage", key, scrollY);
    };
    addEventListener("scroll", save, options);
    addEventListener("click", save, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);
}
