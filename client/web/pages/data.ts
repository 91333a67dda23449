// What logmill gives its pages. table_json.cc and chart_json.cc write it.

/** As it is shown, and where that differs, as it was logged. */
export type Cell = string | [shown: string, exact: string];
export type Row = Cell[];

export interface Column {
  name: string;
  isKey: boolean;
  isNumeric: boolean;
}

export interface Order {
  column: number;
  descending: boolean;
}

export interface Table {
  columns: Column[];
  /** Those in which the first rows of the whole result are known. The first is its own. */
  orders: Order[];
  rows: Row[];
  /** Indexes into `rows`. The first `leaders` of each are the first of the whole result. */
  sortings: { order: Order; rows: number[] }[];
  leaders: number;
  total: number;
  /** Less than `total` if not all rows of the result were kept. */
  searched: number;
  found: number;
  /** What --top has left out, or nothing. */
  topNote: string;
}

export type Point = [x: number, y: number];
export type Period = "minute" | "hour" | "day" | "week" | "month" | "year";

export interface Measure {
  name: string;
  isBytes: boolean;
}

export interface BarChart {
  kind: "bars";
  labels: string[];
  aggregates: (Measure & { cells: Cell[] })[];
}

export interface LineChart {
  kind: "lines";
  xName: string;
  /** If set, x is the start of a period, in seconds on the log's own clock. */
  per: Period | null;
  isThinned: boolean;
  panels: (Measure & { lines: { label: string; stretches: Point[][] }[] })[];
}

export interface DotChart extends Measure {
  kind: "dots";
  xName: string;
  isLogarithmic: boolean;
  points: Point[];
}

export interface Histogram {
  kind: "histogram";
  xName: string;
  name: string;
  edges: number[];
  heights: number[];
}

export type Chart = { title: string } & (BarChart | LineChart | DotChart | Histogram);

/** The accounting, as --stats writes it. */
export interface Stats {
  lines: number;
  counted: number;
  filtered: number;
  rejected: number;
  skipped: number;
  bytes: number;
  files: number;
  rejects: { file: string; line: number; reason: string; text: string }[];
}

export const shown = (cell: Cell): string => (typeof cell === "string" ? cell : cell[0]);
export const exact = (cell: Cell): string => (typeof cell === "string" ? cell : cell[1]);
