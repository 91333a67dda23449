// The page of `logmill report`.
import { render } from "preact";

import { ResultChart } from "./charts/chart";
import { WeekGrid } from "./charts/week";
import { Card, Command, Fold } from "./components/card";
import { Header, useTitle } from "./components/page";
import { RejectedLines } from "./components/rejects";
import { HeldTable } from "./components/table";
import { Tiles } from "./components/tiles";
import type { Chart, Stats, Table } from "./data";
import { grouped, plural, sizeText } from "./format";

interface Panel {
  name: string;
  title: string;
  command: string;
  table: Table;
  chart: Chart | null;
}

interface Report {
  source: string;
  made: string;
  version: string;
  visitor: string;
  notes: string[];
  stats: Stats;
  busiest: { hour: string; hits: number } | null;
  panels: Panel[];
}

const FATES = ["counted", "filtered", "rejected", "skipped"] as const;

const hasKeys = ({ table }: Panel) => table.columns[0].isKey;

function Accounting({ report: { stats, notes } }: { report: Report }) {
  const fates = FATES.map((fate) => `${grouped(stats[fate])} ${fate}`).join(", ");
  return (
    <>
      <p id="accounting">
        {plural(stats.lines, "line")} in {plural(stats.files, "file")} ({sizeText(stats.bytes)}):{" "}
        {fates}.
      </p>
      {notes.map((note) => (
        <p class="note">{note[0].toUpperCase() + note.slice(1)}</p>
      ))}
      <RejectedLines stats={stats} />
    </>
  );
}

function PanelBody({ panel, report }: { panel: Panel; report: Report }) {
  const { name, title, table, chart } = panel;
  if (!hasKeys(panel)) {
    return (
      <>
        <Tiles table={table} />
        {name === "totals" && <Accounting report={report} />}
      </>
    );
  }
  const rows = <HeldTable id={name} title={title} table={table} />;
  if (!chart && name !== "week") return rows;
  return (
    <>
      {chart ? <ResultChart chart={chart} /> : <WeekGrid table={table} />}
      {name === "week" && report.busiest && (
        <p id="busiest">
          The busiest single hour was {report.busiest.hour}, with{" "}
          {plural(report.busiest.hits, "hit")}.
        </p>
      )}
      <Fold id={name} summary="As a table">
        {rows}
      </Fold>
    </>
  );
}

function ReportPage({ report }: { report: Report }) {
  useTitle(`Report of ${report.source}`);
  const panels = report.panels.filter(
    ({ name, table }) => name === "totals" || table.rows.flat().some((cell) => cell !== "-"),
  );
  const isWide = (panel: Panel) => !hasKeys(panel) || ["time", "slowest"].includes(panel.name);
  return (
    <>
      <Header>
        <h1>Web log report</h1>
        <p class="quiet">{report.source}</p>
      </Header>
      <nav aria-label="Panels">
        {panels.map(({ name, title }) => (
          <a href={`#${name}`}>{title.split(",")[0]}</a>
        ))}
      </nav>
      <main>
        {panels.map((panel) => (
          <Card id={panel.name} title={panel.title} isWide={isWide(panel)}>
            <PanelBody panel={panel} report={report} />
            {panel.command && <Command text={panel.command} />}
          </Card>
        ))}
      </main>
      <footer class="quiet">
        Made by logmill {report.version} on {report.made}. Nothing is sampled or estimated; sizes
        and times are shown rounded.{" "}
        {report.visitor
          ? `Visitors are told apart by ${report.visitor}.`
          : "A visitor is a client address."}
      </footer>
    </>
  );
}

const data = document.getElementById("data")?.textContent ?? "";
render(
  <ReportPage report={JSON.parse(data)} />,
  document.body.appendChild(document.createElement("div")),
);
