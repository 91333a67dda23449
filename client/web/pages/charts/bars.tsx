import { exact, shown, type BarChart, type Cell, type Histogram } from "../data";
import { grouped } from "../format";

interface BarListProps {
  name: string;
  labels: string[];
  cells: Cell[];
  colour: number;
}

function BarList({ name, labels, cells, colour }: BarListProps) {
  const lengths = cells.map((cell) => Math.abs(Number(exact(cell))) || 0);
  const longest = Math.max(...lengths) || 1;
  return (
    <figure class={`series-${colour}`}>
      <figcaption>{name}</figcaption>
      <dl class="bars">
        {labels.map((label, row) => (
          <>
            <dt>{label}</dt>
            <dd>
              <i style={{ "--length": lengths[row] / longest }} />
              {shown(cells[row])}
            </dd>
          </>
        ))}
      </dl>
    </figure>
  );
}

export function Bars({ chart: { labels, aggregates } }: { chart: BarChart }) {
  return (
    <div class="side-by-side">
      {aggregates.map(({ name, cells }, colour) => (
        <BarList {...{ name, labels, cells, colour }} />
      ))}
    </div>
  );
}

export function Bins({ chart: { name, xName, edges, heights } }: { chart: Histogram }) {
  return (
    <BarList
      name={`${name}, by ${xName}`}
      labels={heights.map((_, bin) => `${grouped(edges[bin])} to <${grouped(edges[bin + 1])}`)}
      cells={heights.map((height) => [grouped(height), String(height)])}
      colour={0}
    />
  );
}
