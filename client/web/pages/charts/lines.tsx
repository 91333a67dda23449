import type { LineChart, Point } from "../data";
import { grouped, periodText, sizeText } from "../format";
import { numberAxis, timeAxis, valueAxis } from "./axes";
import { pathOfDots, pathThrough, Plot, type Placer } from "./plot";

type Panel = LineChart["panels"][number];

const MOST_DOTTED = 60;

const pointsOf = (panel: Panel): Point[] => panel.lines.flatMap((line) => line.stretches.flat());

function Line({ stretches, place, isFilled }: LineProps) {
  const isShort = stretches.flat().length <= MOST_DOTTED;
  const dots = stretches.filter((stretch) => isShort || stretch.length === 1).flat();
  const area = (stretch: Point[]): Point[] => [
    [stretch[0][0], 0],
    ...stretch,
    [stretch[stretch.length - 1][0], 0],
  ];
  const path = (parts: Point[][]) => parts.map((part) => pathThrough(part.map(place))).join("");
  return (
    <>
      {isFilled && <path class="area" d={path(stretches.map(area))} />}
      <path class="line" d={path(stretches)} />
      <path class="dots" d={pathOfDots(dots.map(place))} />
    </>
  );
}

interface LineProps {
  stretches: Point[][];
  place: Placer;
  isFilled: boolean;
}

interface PanelProps {
  chart: LineChart;
  panel: Panel;
  /** Of all panels, so that they share one axis. */
  xs: number[];
  firstColour: number;
}

function LinePanel({ chart: { per, xName }, panel, xs, firstColour }: PanelProps) {
  const stops = pointsOf(panel).sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  if (stops.length === 0) return <p class="quiet">There is no value of {panel.name}.</p>;
  const isAlone = panel.lines.length === 1;
  const describe = (stop: Point) => {
    const [x, y] = stop;
    const line = panel.lines.find(({ stretches }) => stretches.flat().includes(stop));
    const size = panel.isBytes && y >= 1000 ? ` (${sizeText(y)})` : "";
    const parts = [per ? periodText(x, per) : `${xName}: ${grouped(x)}`, line?.label];
    return [...parts.filter(Boolean), `${panel.name}: ${grouped(y)}${size}`].join(", ");
  };
  const peak = stops.reduce((best, stop) => (stop[1] > best[1] ? stop : best));
  const isTied = stops.some(([x, y]) => y === peak[1] && x > peak[0]);
  const ys = stops.map(([, y]) => y);
  return (
    <div>
      <p class="legend">
        {panel.lines.map(({ label }, index) => (
          <span class={`series-${firstColour + index}`}>
            <i />
            {label || panel.name}
          </span>
        ))}
      </p>
      <Plot
        label={`${panel.name} by ${xName}`}
        height={isAlone ? 150 : 280}
        xAxis={(span) => (per ? timeAxis(xs, span, per) : numberAxis(xs, span))}
        yAxis={(span) => valueAxis(ys, span, panel.isBytes)}
        stops={stops}
        weightOfY={isAlone ? 0.02 : 0.2}
        describe={describe}
        caption={`Highest${isAlone ? "" : " of these"}: ${describe(peak)}${isTied ? ", and as high again later" : ""}`}
        draw={(place) =>
          panel.lines.map(({ stretches }, index) => (
            <g class={`series-${firstColour + index}`}>
              <Line stretches={stretches} place={place} isFilled={isAlone} />
            </g>
          ))
        }
      />
    </div>
  );
}

/** As when one line of a log is dated 1970. */
function isMostlyOneGap(xs: number[]): boolean {
  const sorted = [...new Set(xs)].sort((a, b) => a - b);
  const width = sorted[sorted.length - 1] - sorted[0];
  return sorted.length > 10 && sorted.some((x, i) => x - sorted[i - 1] > 0.9 * width);
}

export function Lines({ chart }: { chart: LineChart }) {
  const xs = chart.panels.flatMap(pointsOf).map(([x]) => x);
  return (
    <>
      {chart.panels.map((panel, index) => (
        <LinePanel chart={chart} panel={panel} xs={xs} firstColour={index} />
      ))}
      {chart.per && isMostlyOneGap(xs) && (
        <p class="quiet">One gap takes up most of this time. --since or --until leaves it out.</p>
      )}
      {chart.isThinned && (
        <p class="quiet">Where points share a pixel, the highest and the lowest are drawn.</p>
      )}
    </>
  );
}
