// A result as a table that can be sorted and searched.
import { useLayoutEffect, useRef } from "preact/hooks";

import { exact, shown, type Column, type Order, type Row, type Table } from "../data";
import { grouped, plural } from "../format";
import { isSameOrder, selectHeld, useView, type Selection, type View } from "./table_view";

const FIRST_ROWS = 10;

const classOf = (column: Column) => (column.isNumeric && !column.isKey ? "number" : undefined);

interface HeadingProps {
  column: Column;
  /** Those by this column. */
  orders: Order[];
  current: Order;
  onOrder: (order: Order) => void;
}

function Heading({ column, orders, current, onOrder }: HeadingProps) {
  const isCurrent = orders.some((order) => isSameOrder(order, current));
  const descending = isCurrent ? !current.descending : !column.isKey;
  const next = orders.find((order) => order.descending === descending) ?? orders[0];
  const direction = current.descending ? "descending" : "ascending";
  return (
    <th scope="col" class={classOf(column)} aria-sort={isCurrent ? direction : undefined}>
      {next ? (
        <button type="button" onClick={() => onOrder(next)}>
          {column.name}
        </button>
      ) : (
        column.name
      )}
    </th>
  );
}

function Rows({ columns, rows, isExact }: { columns: Column[]; rows: Row[]; isExact: boolean }) {
  const barred = columns.findIndex((column) => !column.isKey);
  const valueOf = (row: Row) => Number(exact(row[barred])) || 0;
  const largest = barred > 0 ? Math.max(0, ...rows.map(valueOf)) : 0;
  return (
    <tbody>
      {rows.map((row) => (
        <tr style={{ "--share": `${largest && (100 * valueOf(row)) / largest}%` }}>
          {row.map((cell, index) => (
            <td class={classOf(columns[index])} title={exact(cell)}>
              {isExact ? exact(cell) : shown(cell)}
            </td>
          ))}
        </tr>
      ))}
    </tbody>
  );
}

function countText({ total, topNote }: Table, view: View, selection: Selection, visible: number) {
  const part = (whole: number) => (visible < whole ? `${grouped(visible)} of ` : "");
  const all = plural(total, "row") + (topNote && `: ${topNote}`);
  if (!view.search.trim()) return part(total) + all;
  const among = selection.searched < total ? `the ${grouped(selection.searched)} kept of ` : "";
  const cut = selection.hasCutCells ? ", in the start of each cell" : "";
  return `${part(selection.found)}${grouped(selection.found)} found in ${among}${all}${cut}`;
}

/** Commas alone do not make a cell inexact. */
const isInexact = (row: Row) =>
  row.some((cell) => typeof cell !== "string" && cell[0].replaceAll(",", "") !== cell[1]);

interface TableProps {
  title: string;
  table: Table;
  selection: Selection;
  view: View;
  onView: (change: Partial<View>) => void;
  /** The selection is still that of an earlier view. */
  isStale?: boolean;
}

export function ResultTable({ title, table, selection, view, onView, isStale }: TableProps) {
  const rows = selection.rows.slice(0, view.isExpanded ? undefined : FIRST_ROWS);

  // "Show fewer" takes away the rows above its button, which must stay where it was.
  const more = useRef<HTMLButtonElement>(null);
  const heldAt = useRef<number | undefined>(undefined);
  const place = () => more.current?.getBoundingClientRect().top ?? 0;
  useLayoutEffect(() => {
    if (heldAt.current !== undefined) scrollBy(0, place() - heldAt.current);
    heldAt.current = undefined;
  }, [view.isExpanded]);
  const toggleRows = () => {
    if (view.isExpanded) heldAt.current = place();
    onView({ isExpanded: !view.isExpanded });
  };

  return (
    <div aria-busy={isStale}>
      <div class="scrolls">
        <table class="barred" aria-label={title}>
          <thead>
            <tr>
              {table.columns.map((column, index) => (
                <Heading
                  column={column}
                  orders={table.orders.filter((order) => order.column === index)}
                  current={selection.order}
                  onOrder={(order) => onView({ order })}
                />
              ))}
            </tr>
          </thead>
          <Rows columns={table.columns} rows={rows} isExact={view.isExact} />
        </table>
      </div>
      <div class="tools">
        <input
          type="search"
          placeholder="Search"
          aria-label={`Search ${title}`}
          value={view.search}
          onInput={(event) => onView({ search: event.currentTarget.value })}
        />
        <span role="status">
          {isStale ? "Waiting for the rows…" : countText(table, view, selection, rows.length)}
        </span>
        {selection.rows.some(isInexact) && (
          <button
            type="button"
            class="exact"
            title="Text as it was logged, and numbers with all their digits"
            aria-pressed={view.isExact}
            onClick={() => onView({ isExact: !view.isExact })}
          >
            Exact
          </button>
        )}
        {selection.rows.length > FIRST_ROWS && (
          <button type="button" class="more" ref={more} onClick={toggleRows}>
            {view.isExpanded ? "Show fewer" : `Show ${grouped(selection.rows.length)}`}
          </button>
        )}
      </div>
    </div>
  );
}

/** For a page that has all the rows that it will get. */
export function HeldTable({ id, title, table }: { id: string; title: string; table: Table }) {
  const [view, onView] = useView(id);
  return <ResultTable {...{ title, table, view, onView }} selection={selectHeld(table, view)} />;
}
