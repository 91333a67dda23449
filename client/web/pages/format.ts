// Numbers and times as text. The cells of a result come formatted already.
import type { Period } from "./data";

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 9 });
const COMPACT = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 4,
});

export const grouped = (number: number): string => GROUPED.format(number);

export const plural = (count: number, noun: string): string =>
  `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export function sizeText(bytes: number): string {
  if (Math.abs(bytes) < 1000) return `${bytes} B`;
  let size = bytes / 1000;
  let unit = 0;
  for (; Math.abs(size) >= 999.95 && unit < 5; ++unit) size /= 1000;
  return `${size.toFixed(1)} ${"kMGTPE"[unit]}B`;
}

/** Short enough for an axis: "1.5M", or "250 MB". */
export const shortText = (number: number, isBytes: boolean): string =>
  isBytes ? sizeText(number).replace(".0 ", " ") : COMPACT.format(number);

/** "2026-06-21 14:05" */
export const timeText = (seconds: number): string =>
  new Date(1000 * seconds).toISOString().slice(0, 16).replace("T", " ");

export function periodText(start: number, per: Period): string {
  const length = { minute: 16, hour: 16, day: 10, week: 10, month: 7, year: 4 }[per];
  return (per === "week" ? "week of " : "") + timeText(start).slice(0, length);
}
