import { useState } from "preact/hooks";

import { Card, Command } from "../components/card";
import { useTitle } from "../components/page";
import type { Stats } from "../data";
import { useRemembered } from "../memory";
import { ask, messageOf, useAnswer } from "./ask";
import { JobGraph } from "./job_graph";
import { Badge, Trouble } from "./parts";
import { Problems } from "./problems";
import { Result } from "./result";
import { hasEnded, type Status } from "./status";
import { Timeline } from "./timeline";

// A job file may have a thousand jobs. The results after these wait to be asked for.
const RESULTS_SHOWN = 30;

function CancelButton({ id }: { id: string }) {
  const [news, setNews] = useState("");
  const cancel = () => {
    setNews("Cancelling…");
    ask(`cancel/${id}`, { method: "POST" }).catch((error) =>
      setNews(`Not cancelled: ${messageOf(error)}`),
    );
  };
  return (
    <>
      <button type="button" id="cancel" onClick={cancel}>
        Cancel
      </button>
      <span role="status">{news}</span>
    </>
  );
}

function ResultCard({ id, index, name }: { id: string; index: number; name: string }) {
  const path = `result/${id}/${index}`;
  const [isShown, setShown] = useRemembered(`${path} shown`, index < RESULTS_SHOWN);
  return (
    <Card id={`result-${index}`} title={`Result of ${name}`} isWide>
      {isShown ? (
        <Result path={path} name={name} />
      ) : (
        <p>
          <button type="button" onClick={() => setShown(true)}>
            Show it
          </button>
        </p>
      )}
    </Card>
  );
}

function Cards({ status, stats }: { status: Status; stats: Stats[] }) {
  const { id, state, command, jobs, attempts } = status;
  return (
    <main>
      <Card id="submission" title={`Submission ${id}`} isWide>
        <p class="links">
          <Badge state={state} />
          {!hasEnded(status) && <CancelButton id={id} />}
        </p>
        <Command text={`logmill ${command}`} />
      </Card>
      <Card id="jobs" title="Jobs" isWide>
        <JobGraph jobs={jobs} />
      </Card>
      <Card id="attempts" title="Task attempts" isWide>
        <Timeline attempts={attempts} />
      </Card>
      <Card id="problems" title="Errors and rejected lines" isWide>
        <Problems status={status} stats={stats} />
      </Card>
      {jobs.map(
        ({ name, state }, index) =>
          state === "succeeded" && <ResultCard key={index} {...{ id, index, name }} />,
      )}
    </main>
  );
}

export function Submission({ id }: { id: string }) {
  const asked = useAnswer<{ status: Status; stats: Stats[] }>(
    `submission/${encodeURIComponent(id)}`,
    "live",
  );
  const status = asked.answer?.status;
  useTitle(status ? `${status.state}: ${status.command.slice(0, 60)}` : `Submission ${id}`);
  return (
    <>
      <Trouble asked={asked} />
      {asked.answer && <Cards {...asked.answer} />}
    </>
  );
}
