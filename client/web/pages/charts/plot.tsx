// What charts with two axes share: the frame, its marks, and a cursor with a line of text.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Point } from "../data";
import { marksThatFit, PIXELS_PER_LETTER, type Axis, type Span } from "./axes";
import { useCursor } from "./cursor";

const MARGIN = { left: 56, right: 14, top: 8, bottom: 22 };
const PRINTED_WIDTH = 680;

/** The width that an element has on the screen or on paper. */
function useWidth() {
  const element = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(PRINTED_WIDTH);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth || PRINTED_WIDTH);
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    measure();
    const listening = new AbortController();
    addEventListener("beforeprint", () => setWidth(PRINTED_WIDTH), { signal: listening.signal });
    addEventListener("afterprint", measure, { signal: listening.signal });
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);
  return [element, width] as const;
}

function Marks({ x, y, width, height }: { x: Axis; y: Axis; width: number; height: number }) {
  const inside = (place: number, label: string) => {
    const half = (PIXELS_PER_LETTER * label.length) / 2;
    return Math.max(half, Math.min(place, width - half));
  };
  const bottom = height - MARGIN.bottom;
  return (
    <>
      {y.marks.map(({ value, label }) => (
        <g class="mark y" transform={`translate(0 ${y.place(value)})`}>
          <line x1={MARGIN.left} x2={width - MARGIN.right} />
          <text x={MARGIN.left - 6} dy="0.35em">
            {label}
          </text>
        </g>
      ))}
      {marksThatFit(x).map(({ value, label }) => (
        <g class="mark x">
          <line x1={x.place(value)} x2={x.place(value)} y1={bottom} y2={bottom + 5} />
          <text x={inside(x.place(value), label)} y={height - 4}>
            {label}
          </text>
        </g>
      ))}
    </>
  );
}

export type Placer = (point: Point) => Point;

interface PlotProps {
  label: string;
  height: number;
  xAxis: (span: Span) => Axis;
  yAxis: (span: Span) => Axis;
  /** Where the cursor can be, from left to right. */
  stops: Point[];
  /** How much the pointer's height counts in finding the nearest stop: 0 on a line, 1 on dots. */
  weightOfY: number;
  describe: (stop: Point) => string;
  /** What is said while there is no cursor. */
  caption: string;
  draw: (place: Placer) => ComponentChildren;
}

export function Plot({ label, height, stops, weightOfY, describe, caption, ...rest }: PlotProps) {
  const [figure, width] = useWidth();
  const { index, moveTo, keys } = useCursor(stops.length, Math.ceil(stops.length / 20));
  const x = rest.xAxis([MARGIN.left, width - MARGIN.right]);
  const y = rest.yAxis([height - MARGIN.bottom, MARGIN.top]);
  const place: Placer = (point) => [x.place(point[0]), y.place(point[1])];

  const follow = (event: PointerEvent) => {
    const box = figure.current?.querySelector("svg")?.getBoundingClientRect();
    if (!box) return;
    const distances = stops
      .map(place)
      .map(([left, top]) =>
        Math.hypot(box.x + left - event.clientX, weightOfY * (box.y + top - event.clientY)),
      );
    moveTo(distances.reduce((best, distance, i) => (distance < distances[best] ? i : best), 0));
  };
  const stop = index === null ? undefined : stops[index];
  return (
    <figure ref={figure} aria-label={`${label}. Arrow keys read its points.`} {...keys}>
      <svg viewBox={`0 0 ${width} ${height}`} onPointerMove={follow} onPointerDown={follow}>
        <Marks {...{ x, y, width, height }} />
        {rest.draw(place)}
        {stop && <circle class="cursor" cx={place(stop)[0]} cy={place(stop)[1]} r="5" />}
      </svg>
      <figcaption aria-live="polite">{stop ? describe(stop) : caption}</figcaption>
    </figure>
  );
}

/** An SVG path through points that have been placed. */
export const pathThrough = (points: Point[]): string =>
  `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/** An SVG path that round line ends turn into dots. */
export const pathOfDots = (points: Point[]): string =>
  points.map((point) => `${pathThrough([point])}h0`).join("");
