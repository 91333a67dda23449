// The heat map of hours by weekdays.
import { exact, type Table } from "../data";
import { grouped, plural } from "../format";
import { useCursor } from "./cursor";

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const HOURS = [...Array(24).keys()];
const SHADES = [1, 2, 3, 4, 5, 6, 7];

/** The rows are a weekday from 1, an hour, and their hits. */
export function WeekGrid({ table }: { table: Table }) {
  const hits: number[] = Array(7 * 24).fill(0);
  for (const [weekday, hour, count] of table.rows.map((row) => row.map(exact).map(Number)))
    hits[24 * (weekday - 1) + hour] = count;
  const most = Math.max(...hits);
  const least = Math.min(...hits.filter(Boolean));
  const shadeOf = (count: number) =>
    count &&
    1 + Math.round((SHADES.length - 1) * (most > least ? (count - least) / (most - least) : 1));
  const describe = (at: number) =>
    `${WEEKDAYS[Math.floor(at / 24)]} ${String(at % 24).padStart(2, "0")}:00, ` +
    `${plural(hits[at], "hit")} in all weeks together`;
  const { index, moveTo, keys } = useCursor(hits.length, 24);
  const peak = hits.indexOf(most);

  return (
    <figure aria-label="Hits by hour and weekday. Arrow keys read its cells." {...keys}>
      <div class="week">
        <span />
        {HOURS.map((hour) => (
          <span>{hour % 3 === 0 && hour}</span>
        ))}
        {hits.map((count, at) => (
          <>
            {at % 24 === 0 && <span>{WEEKDAYS[at / 24]}</span>}
            <i
              class={`shade-${shadeOf(count)} ${(index === null ? count === most : at === index) ? "marked" : ""}`}
              onPointerEnter={() => moveTo(at)}
            />
          </>
        ))}
      </div>
      <p class="shades quiet">
        {most > least && grouped(least)}
        {SHADES.slice(most > least ? 0 : -1).map((shade) => (
          <i class={`shade-${shade}`} />
        ))}
        {plural(most, "hit")}
      </p>
      <figcaption aria-live="polite">
        {index === null ? `Highest: ${describe(peak)}` : describe(index)}
      </figcaption>
    </figure>
  );
}
