import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

import { useRemembered } from "../memory";

interface CardProps {
  id: string;
  title: string;
  isWide?: boolean;
  children: ComponentChildren;
}

export function Card({ id, title, isWide, children }: CardProps) {
  return (
    <section id={id} class={isWide ? "card wide" : "card"}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface FoldProps {
  id: string;
  summary: string;
  children: ComponentChildren;
}

/** Closed at first. */
export function Fold({ id, summary, children }: FoldProps) {
  const [isOpen, setOpen] = useRemembered(`${id} open`, false);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {children}
    </details>
  );
}

export function Command({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const [label, setLabel] = useState("Copy");
  // The newer clipboard interface is missing where a report is served over plain HTTP.
  const copy = () => {
    if (code.current) getSelection()?.selectAllChildren(code.current);
    setLabel(document.execCommand("copy") ? "Copied" : "Press Ctrl-C");
  };
  return (
    <div class="command">
      <button type="button" onClick={copy} onBlur={() => setLabel("Copy")} aria-live="polite">
        {label}
      </button>
      <code ref={code}>{text}</code>
    </div>
  );
}
