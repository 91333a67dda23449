// One job's result. logmill sorts and searches the whole of it for each view.
import { useMemo, useState } from "preact/hooks";

import { ResultChart } from "../charts/chart";
import { ResultTable } from "../components/table";
import { selectAsked, useView } from "../components/table_view";
import type { Chart, Table } from "../data";
import { addressOf, ask, messageOf, useAnswer, useSettled } from "./ask";

function Downloads({ path }: { path: string }) {
  const [error, setError] = useState("");
  // A browser tells nothing of a download that fails, so a small question goes first.
  const download = async (event: MouseEvent, href: string) => {
    event.preventDefault();
    try {
      await ask(`${path}/table?rows=1`);
      setError("");
      Object.assign(document.createElement("a"), { href, download: "" }).click();
    } catch (failure) {
      setError(`Not downloaded: ${messageOf(failure)}`);
    }
  };
  return (
    <p class="links downloads">
      {["tsv", "csv"].map((form) => {
        const href = addressOf(`${path}/${form}`);
        return (
          <a href={href} onClick={(event) => download(event, href)}>
            Download {form.toUpperCase()}
          </a>
        );
      })}
      <span class="error" role="alert">
        {error}
      </span>
    </p>
  );
}

export function Result({ path, name }: { path: string; name: string }) {
  const [view, onView] = useView(path);
  const query = new URLSearchParams({ search: useSettled(view.search) });
  for (const [key, value] of Object.entries(view.order ?? {})) query.set(key, String(value));
  const { answer: table, isCurrent, error } = useAnswer<Table>(`${path}/table?${query}`, "once");
  const { answer: chart } = useAnswer<Chart | null>(`${path}/chart`, "once");

  // The same element is not drawn again, and the page around it changes every second.
  const drawn = useMemo(() => chart && <ResultChart chart={chart} />, [chart]);
  const isStale = !isCurrent || query.get("search") !== view.search;
  const rows = useMemo(
    () =>
      table && (
        <ResultTable
          {...{ table, view, onView, isStale }}
          title={name}
          selection={selectAsked(table)}
        />
      ),
    [table, view, isStale],
  );
  return (
    <>
      {table && table.searched === table.total && <Downloads path={path} />}
      {table && table.searched < table.total && (
        <p class="quiet">A report keeps only the leading rows. Its page has the command for all.</p>
      )}
      {chart && <p class="quiet chart-title">{chart.title}</p>}
      {drawn}
      {error && <p class="error">{error}</p>}
      {rows ?? (!error && <p class="quiet">Loading…</p>)}
    </>
  );
}
