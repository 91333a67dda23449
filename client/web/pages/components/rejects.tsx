import type { Stats } from "../data";
import { grouped, plural } from "../format";
import { Fold } from "./card";

/** `whose` names the jobs, where a page has several. */
export function RejectedLines({ stats, whose }: { stats: Stats; whose?: string }) {
  const { rejected, rejects } = stats;
  if (rejected === 0) return null;
  const summary =
    (whose ? `${whose}: ` : "") +
    plural(rejected, "rejected line") +
    (rejects.length < rejected ? `, of which ${grouped(rejects.length)} can be seen here` : "");
  return (
    <div class="rejects">
      <Fold id={`rejects ${whose}`} summary={summary}>
        <ul>
          {rejects.map(({ file, line, reason, text }) => (
            <li>
              {file}:{line}: {reason}
              <code>{text}</code>
            </li>
          ))}
        </ul>
      </Fold>
    </div>
  );
}
