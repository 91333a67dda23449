import type { DotChart, Point } from "../data";
import { grouped } from "../format";
import { logarithmicAxis, numberAxis, valueAxis, type Span } from "./axes";
import { pathOfDots, Plot } from "./plot";

export function Dots({ chart }: { chart: DotChart }) {
  const { xName, name, isBytes, isLogarithmic, points } = chart;
  if (points.length === 0) return null;
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  const yAxis = (span: Span) => (isLogarithmic ? logarithmicAxis : valueAxis)(ys, span, isBytes);
  return (
    <Plot
      label={`${name} by ${xName}`}
      height={300}
      xAxis={(span) => (isLogarithmic ? logarithmicAxis(xs, span, false) : numberAxis(xs, span))}
      yAxis={yAxis}
      stops={[...points].sort((a, b) => a[0] - b[0])}
      weightOfY={1}
      describe={([x, y]: Point) => `${xName}: ${grouped(x)}, ${name}: ${grouped(y)}`}
      caption={`Across: ${xName}. Up: ${name}.${isLogarithmic ? " Both are logarithmic." : ""}`}
      draw={(place) => <path class="dots series-0" d={pathOfDots(points.map(place))} />}
    />
  );
}
