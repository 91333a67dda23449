import type { ComponentChildren } from "preact";

import type { Asked } from "./ask";

export function Badge({ state }: { state: string }) {
  return <span class={`badge ${state}`}>{state}</span>;
}

interface PlainTableProps {
  headings: string[];
  /** Each has a key, by which it keeps its elements while others come and go. */
  rows: [key: string, ...cells: ComponentChildren[]][];
}

export function PlainTable({ headings, rows }: PlainTableProps) {
  return (
    <div class="scrolls" tabIndex={0}>
      <table class="plain">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th scope="col">{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, ...cells]) => (
            <tr key={key}>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Why a live view has stopped changing. It lies over the page, so that nothing there moves. */
export function Trouble({ asked: { answer, error } }: { asked: Asked<unknown> }) {
  return (
    <p class={answer ? "error trouble floating" : "error trouble"} role="alert">
      {error && (answer ? `This page is out of date: ${error}` : error)}
    </p>
  );
}
