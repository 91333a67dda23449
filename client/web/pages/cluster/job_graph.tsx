import { plural, sizeText } from "../format";
import { Badge } from "./parts";
import type { Count, Job } from "./status";

function Meter({ name, count, text }: { name: string; count: Count; text?: string }) {
  return (
    <label class="meter">
      <span>{name}</span>
      <progress value={count.done} max={count.total || 1} />
      <span>{text ?? `${count.done}/${count.total}`}</span>
    </label>
  );
}

/** A job, and to its right those that read it. */
function JobTree({ job, jobs }: { job: Job; jobs: Job[] }) {
  const readers = jobs.filter((other) => other.depends_on.includes(job.name));
  return (
    <li>
      <div class="job">
        <h3>
          <span>{job.name}</span>
          <Badge state={job.state} />
        </h3>
        {job.bytes.total > 0 && (
          <Meter name="input" count={job.bytes} text={sizeText(job.bytes.done)} />
        )}
        <Meter name="maps" count={job.maps} />
        <Meter name="reduces" count={job.reduces} />
        <p class="quiet">{plural(job.lines, job.depends_on.length > 0 ? "row" : "line")} read</p>
      </div>
      {readers.length > 0 && (
        <ul>
          {readers.map((reader) => (
            <JobTree job={reader} jobs={jobs} />
          ))}
        </ul>
      )}
    </li>
  );
}

export function JobGraph({ jobs }: { jobs: Job[] }) {
  const roots = jobs.filter((job) => job.depends_on.length === 0);
  return (
    <ul class="graph scrolls" tabIndex={0}>
      {roots.map((job) => (
        <JobTree job={job} jobs={jobs} />
      ))}
    </ul>
  );
}
