import { Card } from "../components/card";
import { useTitle } from "../components/page";
import { grouped, sizeText } from "../format";
import { useAnswer } from "./ask";
import { Badge, PlainTable, Trouble } from "./parts";

interface Worker {
  name: string;
  state: string;
  address: string;
  threads: number;
  tasks_done: number;
  bytes_stored: number;
}

interface Cluster {
  workers: Worker[];
  submissions: { id: string; state: string; command: string; age: string }[];
  total: number;
}

function Workers({ cluster: { workers } }: { cluster: Cluster }) {
  return (
    <Card id="workers" title="Workers" isWide>
      {workers.length === 0 ? (
        <p class="quiet">No worker has joined.</p>
      ) : (
        <PlainTable
          headings={["name", "state", "address", "threads", "tasks done", "stored"]}
          rows={workers.map((worker) => [
            worker.name,
            worker.name,
            <Badge state={worker.state} />,
            worker.address,
            worker.threads,
            grouped(worker.tasks_done),
            sizeText(worker.bytes_stored),
          ])}
        />
      )}
    </Card>
  );
}

function Submissions({ cluster: { submissions, total } }: { cluster: Cluster }) {
  const part =
    total > submissions.length && `, the latest ${submissions.length} of ${grouped(total)}`;
  return (
    <Card id="submissions" title={`Submissions${part || ""}`} isWide>
      {submissions.length === 0 ? (
        <p class="quiet">Nothing has been submitted.</p>
      ) : (
        <PlainTable
          headings={["id", "state", "age", "command"]}
          rows={submissions.map(({ id, state, age, command }) => [
            id,
            <a href={`#${id}`}>{id}</a>,
            <Badge state={state} />,
            age,
            <code>{command}</code>,
          ])}
        />
      )}
    </Card>
  );
}

export function Overview() {
  useTitle("Cluster");
  const asked = useAnswer<Cluster>("cluster", "live");
  return (
    <>
      <Trouble asked={asked} />
      {asked.answer && (
        <main>
          <Workers cluster={asked.answer} />
          <Submissions cluster={asked.answer} />
        </main>
      )}
    </>
  );
}
