import { RejectedLines } from "../components/rejects";
import type { Stats } from "../data";
import { plural } from "../format";
import { Badge, PlainTable } from "./parts";
import { hasEnded, type Job, type Status } from "./status";

/** Jobs that share a scan often have the same trouble, which is then told once. */
function groupsOf(jobs: Job[], troubleOf: (job: Job, index: number) => string | false) {
  const groups = new Map<string, number[]>();
  jobs.forEach((job, index) => {
    const trouble = troubleOf(job, index);
    if (trouble) groups.set(trouble, [...(groups.get(trouble) ?? []), index]);
  });
  return [...groups.values()].map((indexes) => ({
    first: indexes[0],
    names: indexes.map((index) => jobs[index].name).join(", "),
  }));
}

export function Problems({ status, stats }: { status: Status; stats: Stats[] }) {
  const { jobs, attempts } = status;
  const errors = groupsOf(jobs, (job) => job.error ?? false);
  const setbacks = attempts.filter((attempt) => attempt.reason);
  // The lines themselves are known once a job has ended; until then, only their number.
  const rejects = groupsOf(
    jobs,
    (job, index) =>
      (stats[index]?.rejected || job.rejected) > 0 &&
      JSON.stringify([job.rejected, stats[index]?.rejects]),
  );
  if (errors.length + setbacks.length + rejects.length === 0)
    return <p class="quiet">{hasEnded(status) ? "There were none." : "There are none so far."}</p>;
  return (
    <>
      {errors.map(({ first, names }) => (
        <pre key={names} class="error">
          {names}: {jobs[first].error}
        </pre>
      ))}
      {setbacks.length > 0 && (
        <PlainTable
          headings={["task", "worker", "attempt", "reason"]}
          rows={setbacks.map(({ id, task, worker, state, reason }) => [
            id,
            task,
            worker,
            <Badge state={state} />,
            reason,
          ])}
        />
      )}
      {rejects.map(({ first, names }) =>
        stats[first]?.rejected ? (
          <RejectedLines key={names} stats={stats[first]} whose={names} />
        ) : (
          <p key={names}>
            {names}: {plural(jobs[first].rejected, "rejected line")}
          </p>
        ),
      )}
    </>
  );
}
