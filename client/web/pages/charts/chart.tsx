// logmill has chosen the chart and thinned its points. The page only draws it.
import type { Chart } from "../data";
import { Bars, Bins } from "./bars";
import { Dots } from "./dots";
import { Lines } from "./lines";

export function ResultChart({ chart }: { chart: Chart }) {
  switch (chart.kind) {
    case "bars":
      return <Bars chart={chart} />;
    case "lines":
      return <Lines chart={chart} />;
    case "dots":
      return <Dots chart={chart} />;
    case "histogram":
      return <Bins chart={chart} />;
  }
}
