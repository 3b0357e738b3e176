import { useState } from "preact/hooks";
import type { Overview as Lists, Worker } from "../data";
import { ABSENT, count, formatDate, formatSeconds } from "../format";
import { Card, Prose, State, StateBar, trialsOf } from "../sections/parts";
import { Outcome } from "../sections/verdict";
import { POLL_MILLISECONDS, useAnswer } from "../source";
import { useTitle } from "../sweep_page";
import { Trouble } from "./trouble";

function Titles({ names }: { names: string[] }) {
  return (
    <thead>
      <tr>
        {names.map((name) => (
          <th key={name}>{name}</th>
        ))}
      </tr>
    </thead>
  );
}

function Sweeps({ lists: { sweeps, allSweeps } }: { lists: Lists }) {
  const [ticked, setTicked] = useState<string[]>([]);
  const tick = (id: string) =>
    setTicked(
      ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id].slice(-2),
    );
  if (sweeps.length === 0)
    return (
      <Card
        id="sweeps"
        title="Sweeps"
        caption={<Prose text="There are none yet. Start one with 'trawl run SPEC'." />}
      />
    );
  const compare = () => {
    location.hash = `compare=${ticked.join(",")}`;
  };
  return (
    <Card
      id="sweeps"
      title="Sweeps"
      caption={
        allSweeps > sweeps.length && (
          <Prose text={`These are the newest of ${count(allSweeps)}. 'trawl list' has them all.`} />
        )
      }
      controls={
        <button
          type="button"
          id="compare"
          class="primary"
          disabled={ticked.length < 2}
          onClick={compare}
        >
          {ticked.length < 2 ? "Tick two to compare" : "Compare"}
        </button>
      }
    >
      <div class="scroller">
        <table class="rows plain">
          <Titles
            names={["", "name", "state", "best", "trials", "verdict", "task", "created", "id"]}
          />
          <tbody>
            {sweeps.map(({ sweep, best }) => (
              <tr key={sweep.id}>
                <td>
                  <input
                    type="checkbox"
                    aria-label={`Compare ${sweep.name}`}
                    checked={ticked.includes(sweep.id)}
                    onChange={() => tick(sweep.id)}
                  />
                </td>
                <td>
                  <a href={`#sweep=${sweep.id}`}>{sweep.name}</a>
                </td>
                <td>
                  <State state={sweep.state} />
                </td>
                <td>{best || ABSENT}</td>
                <td>
                  <StateBar sweep={sweep} /> {count(sweep.trial_counts.completed)}/
                  {count(trialsOf(sweep))}
                </td>
                <td>
                  <Outcome sweep={sweep} />
                </td>
                <td class="minor">{sweep.task}</td>
                <td class="minor">{formatDate(sweep.created_unix_seconds)}</td>
                <td class="minor">{[sweep.id, sweep.owner].filter(Boolean).join(" by ")}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function cellsOf(worker: Worker): string[] {
  const { gpu, samples_per_second: rate } = worker;
  const load = gpu?.utilization ?? worker.cpu_utilization;
  return [
    worker.name,
    `${worker.busy_slots}/${worker.slots}`,
    `${Math.round(100 * load)}% ${typeof gpu?.utilization === "number" ? "GPU" : "CPU"}`,
    rate > 0 ? `${count(Math.round(rate))} windows/s` : ABSENT,
    gpu?.name ?? worker.simd,
    `${(worker.memory_bytes / 1e9).toFixed(1)} GB`,
    worker.labels.join(", "),
    worker.version,
    `${formatSeconds(worker.seconds_since_heartbeat)} ago`,
  ];
}

function Workers({ workers }: { workers: Worker[] }) {
  if (workers.length === 0)
    return <Card id="workers" title="Workers" caption="No workers are connected." />;
  return (
    <Card id="workers" title="Workers">
      <div class="scroller">
        <table class="rows plain">
          <Titles
            names={[
              "name",
              "busy",
              "load",
              "throughput",
              "device",
              "memory",
              "labels",
              "version",
              "heard",
            ]}
          />
          <tbody>
            {workers.map((worker) => (
              <tr key={worker.id}>
                {cellsOf(worker).map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

export function Overview() {
  const { data, error } = useAnswer<Lists>("overview", { every: POLL_MILLISECONDS });
  useTitle("Sweeps");
  return (
    <main class="sheet">
      <Trouble error={error} />
      {data && <Sweeps lists={data} />}
      {data && <Workers workers={data.workers} />}
    </main>
  );
}
