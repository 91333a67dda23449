import { exact, shown, type Table } from "../data";

/** A result of one row, in large figures. */
export function Tiles({ table: { columns, rows } }: { table: Table }) {
  return (
    <dl class="tiles">
      {rows[0]?.map((cell, index) => (
        <div>
          <dt>{columns[index].name}</dt>
          <dd class={columns[index].isNumeric ? undefined : "words"} title={exact(cell)}>
            {shown(cell)}
          </dd>
        </div>
      ))}
    </dl>
  );
}
