// Each worker's attempts at tasks, along the submission's time.
import type { Attempt } from "./status";

const LANE_PIXELS = 20;
const LEGEND = {
  done: "map",
  reduced: "reduce",
  running: "running",
  failed: "failed",
  lost: "lost",
  stopped: "stopped",
};

const secondsText = (milliseconds: number) => `${(milliseconds / 1000).toFixed(2)} s`;

/** One worker's attempts, in as many lanes as ran at once. */
function Lanes({ attempts, end }: { attempts: Attempt[]; end: number }) {
  const busyUntil: number[] = [];
  const bars = attempts.map(({ id, task, state, reason, started_ms, ended_ms }) => {
    const free = busyUntil.findIndex((time) => time <= started_ms);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = ended_ms;
    const kind = state === "done" && !/\/map-\d+$/.test(task) ? "reduced" : state;
    const style = {
      left: `${(100 * started_ms) / end}%`,
      width: `${(100 * (ended_ms - started_ms)) / end}%`,
      top: `${LANE_PIXELS * lane}px`,
    };
    const title = `${task}: ${state}, ${secondsText(ended_ms - started_ms)}${reason && `; ${reason}`}`;
    return <div key={id} class={`attempt ${kind}`} style={style} title={title} />;
  });
  return (
    <div class="lanes" style={{ height: `${LANE_PIXELS * busyUntil.length}px` }}>
      {bars}
    </div>
  );
}

export function Timeline({ attempts }: { attempts: Attempt[] }) {
  if (attempts.length === 0) return <p class="quiet">No task has started.</p>;
  const end = Math.max(1, ...attempts.map((attempt) => attempt.ended_ms));
  const workers = [...new Set(attempts.map((attempt) => attempt.worker))].sort();
  return (
    <>
      <div class="timeline">
        {workers.map((worker) => (
          <>
            <span>{worker}</span>
            <Lanes attempts={attempts.filter((attempt) => attempt.worker === worker)} end={end} />
          </>
        ))}
        <span />
        <div class="scale quiet">
          {[0, 0.5, 1].map((share) => (
            <span>{secondsText(share * end)}</span>
          ))}
        </div>
      </div>
      <p class="legend quiet">
        {Object.entries(LEGEND).map(([kind, text]) => (
          <span>
            <i class={`attempt ${kind}`} />
            {text}
          </span>
        ))}
      </p>
    </>
  );
}
