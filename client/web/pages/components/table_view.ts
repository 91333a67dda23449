// Which rows of a table the user has asked to see.
import { exact, shown, type Order, type Row, type Table } from "../data";
import { useRemembered } from "../memory";

export interface View {
  /** Null for the result's own. */
  order: Order | null;
  search: string;
  isExpanded: boolean;
  isExact: boolean;
}

/** The first rows for a view, among the `searched` rows of the result that were looked at. */
export interface Selection {
  order: Order;
  rows: Row[];
  found: number;
  searched: number;
  /** The search could not see the ends of some cells. */
  hasCutCells?: boolean;
}

export function useView(id: string): [View, (change: Partial<View>) => void] {
  const initial: View = { order: null, search: "", isExpanded: false, isExact: false };
  const [view, setView] = useRemembered(`${id} table`, initial);
  return [view, (change) => setView({ ...view, ...change })];
}

export const isSameOrder = (a: Order, b: Order | null): boolean =>
  a.column === b?.column && a.descending === b.descending;

/** From a table that logmill has sorted and searched for this view. */
export function selectAsked({ rows, sortings, found, searched }: Table): Selection {
  const [{ order, rows: indexes }] = sortings;
  return { order, rows: indexes.map((index) => rows[index]), found, searched };
}

/** From a table that holds the leaders of all its orders, with nobody to ask for more. */
export function selectHeld(table: Table, view: View): Selection {
  const sorting = table.sortings.find(({ order }) => isSameOrder(order, view.order));
  const all = selectAsked({ ...table, sortings: sorting ? [sorting] : table.sortings });
  const words = view.search.toLowerCase().match(/\S+/g);
  if (!words) return { ...all, rows: all.rows.slice(0, table.leaders) };
  const rows = all.rows.filter((row) => {
    const text = [...row.map(shown), ...row.map(exact)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const hasCutCells = all.rows.flat().some((cell) => exact(cell).endsWith("…"));
  return { order: all.order, rows, found: rows.length, searched: all.rows.length, hasCutCells };
}
