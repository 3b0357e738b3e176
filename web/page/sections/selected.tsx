import { useState } from "preact/hooks";
import type { Trial } from "../data";
import { capitalized, count, formatParameter, formatSeconds, numberOf, spell } from "../format";
import { formatWithSpread } from "../quantities";
import type { Scene } from "../scene";
import { State } from "./parts";

type Fact = [name: string, value: string, whole?: string];

function Facts({ title, facts }: { title: string; facts: Fact[] }) {
  if (facts.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <dl>
        {facts.map(([name, value, whole]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd title={whole}>{value}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function describeRank(trial: Trial, scene: Scene): string {
  if (trial.state !== "completed" || !scene.score) return "";
  if (trial.rank === "=") return "tied";
  if (trial.rank) return trial === scene.winner ? "best" : `rank ${trial.rank}`;
  const leader = scene.leaders.find(({ run }) => run === trial.run);
  return leader ? `same run as trial ${numberOf(leader)}` : "";
}

/** All that is known of the selected trial. On a narrow screen it is a bar that opens. */
export function Selected({ scene, trial }: { scene: Scene; trial: Trial }) {
  const [open, setOpen] = useState(false);
  const varying = scene.listing.parameters;
  const parameters = Object.entries(trial.parameters).map(
    ([name, value]): Fact => [
      name,
      typeof value === "number" ? formatParameter(value) : spell(value),
      spell(value),
    ],
  );
  const metrics = scene.metrics
    .filter(({ of }) => of(trial) !== null)
    .map((each): Fact => [each.name, formatWithSpread(trial, each), String(each.of(trial))]);
  const run: (Fact | false)[] = [
    ["id", trial.id],
    trial.seconds > 0 && ["time", formatSeconds(trial.seconds)],
    trial.weights !== undefined && ["weights", count(trial.weights)],
    trial.worker !== null && ["worker", trial.worker],
  ];
  const rank = describeRank(trial, scene);
  const { repeats } = scene.status.sweep;

  return (
    <aside id="selected" class={`card ${open ? "open" : ""}`} aria-label="The selected trial">
      <header>
        <h2>Trial {numberOf(trial)}</h2>
        {rank ? <span class="rank">{rank}</span> : <State state={trial.state} />}
        <span class="brief">
          {scene.score && metrics.length > 0 && metrics[0].slice(0, 2).join(" ")}
        </span>
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Close" : "Details"}
        </button>
      </header>
      <div class="body">
        {trial.verdict && trial !== scene.winner && <p class="own-verdict">It {trial.verdict}</p>}
        {[trial.error, trial.note].map(
          (text) =>
            text && (
              <p key={text} class="said">
                {capitalized(text)}
              </p>
            ),
        )}
        <Facts
          title="Parameters"
          facts={varying.flatMap((name) => parameters.filter(([own]) => own === name))}
        />
        <Facts title={repeats > 1 ? `Means of ${repeats} repeats` : "Metrics"} facts={metrics} />
        <Facts
          title="Fixed parameters"
          facts={parameters.filter(([name]) => !varying.includes(name))}
        />
        <Facts title="Run" facts={run.filter((fact) => fact !== false)} />
      </div>
    </aside>
  );
}
