// Scales, and the marks that fit along them.
import { scaleLinear, scaleLog, scaleUtc } from "d3-scale";

import type { Period } from "../data";
import { grouped, periodText, shortText, timeText } from "../format";

export interface Axis {
  place: (value: number) => number;
  marks: { value: number; label: string }[];
}

/** From the pixel of the least value to that of the greatest. */
export type Span = [from: number, to: number];

export const PIXELS_PER_LETTER = 7;
const SECONDS = { minute: 60, hour: 3600, day: 86400, week: 604800, month: 2628e3, year: 31536e3 };

function extent(values: number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function axis(place: Axis["place"], values: number[], label: (value: number) => string): Axis {
  return { place, marks: values.map((value) => ({ value, label: label(value) })) };
}

/** Counts get no mark at a fraction. */
function withoutFractions(marks: number[], values: number[]): number[] {
  return values.every(Number.isInteger) ? marks.filter(Number.isInteger) : marks;
}

/** It always has zero. */
export function valueAxis(values: number[], span: Span, isBytes: boolean): Axis {
  const [low, high] = extent([0, ...values]);
  const scale = scaleLinear([low, high > low ? high : 1], span).nice(4);
  return axis(scale, withoutFractions(scale.ticks(4), values), (mark) => shortText(mark, isBytes));
}

export function numberAxis(values: number[], span: Span): Axis {
  const scale = scaleLinear(extent(values), span);
  return axis(scale, withoutFractions(scale.ticks(8), values), grouped);
}

/** It runs between powers of ten, so it has two marks at least. */
export function logarithmicAxis(values: number[], span: Span, isBytes: boolean): Axis {
  const [least, most] = extent(values);
  const first = Math.floor(Math.log10(least));
  const last = Math.max(Math.ceil(Math.log10(most)), first + 1);
  const steps = last - first > 2 ? [1] : [1, 2, 5];
  const marks = Array.from({ length: last - first }, (_, i) => first + i).flatMap((power) =>
    steps.map((step) => Number(`${step}e${power}`)),
  );
  marks.push(Number(`1e${last}`));
  const scale = scaleLog(extent(marks), span);
  return axis(scale, marks, (mark) => shortText(mark, isBytes));
}

export function timeAxis(starts: number[], span: Span, per: Period): Axis {
  const [first, last] = extent(starts);
  const place = scaleLinear([first, last], span);
  const room = Math.max(2, (span[1] - span[0]) / 110);
  const periods = (last - first) / SECONDS[per];
  const marks = scaleUtc([1000 * first, 1000 * last], span)
    .ticks(Math.min(room, periods))
    .map((date) => date.getTime() / 1000);
  // d3's weeks begin on Sunday.
  if (per === "week" && periods < 4 * room) {
    const mondays = Array.from({ length: periods + 1 }, (_, week) => first + week * SECONDS.week);
    return axis(place, mondays, (monday) => periodText(monday, "day"));
  }
  if (periods < 2 || marks.length < 2)
    return axis(place, [...new Set([first, last])], (start) => periodText(start, per));

  // The labels leave out the ending that all marks share, and beside hours the year.
  const texts = marks.map(timeText);
  const ending = ["-01-01 00:00", "-01 00:00", " 00:00"].find((shared) =>
    texts.every((text) => text.endsWith(shared)),
  );
  return axis(place, marks, (mark) =>
    ending ? timeText(mark).slice(0, -ending.length) : timeText(mark).slice(5),
  );
}

/** Every second or third mark, and so on, until the labels of a horizontal axis do not touch. */
export function marksThatFit({ place, marks }: Axis): Axis["marks"] {
  // A label at an edge is pushed inwards, by up to half of its width.
  const widest = 1.4 * PIXELS_PER_LETTER * Math.max(...marks.map(({ label }) => label.length));
  const gaps = marks.slice(1).map(({ value }, i) => place(value) - place(marks[i].value));
  const stride = Math.ceil(widest / Math.max(Math.min(...gaps), 1)) || 1;
  return marks.filter((_, index) => index % stride === 0);
}
