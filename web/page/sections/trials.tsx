import { useMemo } from "preact/hooks";
import type { Trial } from "../data";
import { describeFilter } from "../filters";
import { count, numberOf } from "../format";
import { Parallel } from "../plots/parallel";
import { formatWithSpread, type Quantity, SECONDS } from "../quantities";
import type { Scene } from "../scene";
import { type Column, PagedTable } from "./paged_table";
import { Card, Prose, State, useLastSeen } from "./parts";

const columnOf = ({ key, name, of, format }: Quantity): Column<Trial> => ({
  key,
  name,
  sortsBy: of,
  show: (trial) => format(of(trial)),
});

/** The score comes early, so that a narrow screen shows it. A trial with none shows its state. */
function columnsOf({ listing, score, parameters, metrics }: Scene): Column<Trial>[] {
  const places = new Map(listing.trials.map((trial, place) => [trial, place]));
  const state = (trial: Trial) => <State state={trial.state} />;
  const outcome: Column<Trial> = score
    ? {
        ...columnOf(score),
        look: "score",
        show: (trial) =>
          trial.state === "completed" ? formatWithSpread(trial, score) : state(trial),
      }
    : { key: "state", name: "state", sortsBy: (trial) => trial.state, show: state };
  const others = metrics.filter((metric, at) => metric !== score && listing.metrics[at].inTable);
  return [
    {
      key: "rank",
      name: "rank",
      look: "minor",
      sortsBy: (trial) => places.get(trial) ?? null,
      show: (trial) => trial.rank,
    },
    { key: "trial", name: "trial", sortsBy: numberOf, show: numberOf },
    outcome,
    ...parameters.map(columnOf),
    ...[...others, SECONDS].map((quantity) => ({ ...columnOf(quantity), look: "minor" })),
  ];
}

function Filters({ scene }: { scene: Scene }) {
  return (
    <p id="filters">
      {scene.filters.length === 0 && (
        <span class="caption">Drag along an axis to filter the trials.</span>
      )}
      {scene.filters.map((filter) => (
        <button
          key={filter.quantity.key}
          type="button"
          class="chip"
          title="Remove this filter"
          onClick={() => scene.setFilter(filter.quantity, null)}
        >
          {describeFilter(filter)}
        </button>
      ))}
    </p>
  );
}

/** The parallel coordinates, and the table that they filter. */
export function Trials(props: { scene: Scene }) {
  const { scene } = useLastSeen("trials", props);
  const { listing, trials, leaders, selected, score, parameters, passes } = scene;
  const columns = useMemo(() => columnsOf(scene), [listing, score]);
  const quantities = useMemo(
    () => (score && leaders[0]?.state === "completed" ? [...parameters, score] : parameters),
    [parameters, score, leaders],
  );
  const begun = useMemo(
    () => trials.filter(({ state }) => state !== "queued" && state !== "cancelled"),
    [trials],
  );
  // The selected trial has a row even if it is not the best of its run.
  const extra = selected && !trials.includes(selected) ? selected : undefined;
  const rows = useMemo(() => {
    const listed = new Set(trials);
    return listing.trials.filter(
      (trial) => (listed.has(trial) || trial === extra) && passes(trial),
    );
  }, [listing, trials, extra, passes]);

  const shareRuns = leaders.length < listing.trials.length;
  const noun = shareRuns && !scene.everyTrial ? "run" : "trial";
  const notes = [
    scene.filters.length > 0 &&
      `${count(trials.filter(passes).length)} of ${count(trials.length, noun)} pass the filters.`,
    noun === "run" && "Each row is the best trial of a run, as in 'trawl results'.",
    listing.allTrials > listing.trials.length &&
      `The page holds ${count(listing.trials.length)} of ${count(listing.allTrials, "trial")}, which include the best. 'trawl results --format csv' has them all.`,
  ];
  const toggle = (
    <label>
      <input
        type="checkbox"
        checked={scene.everyTrial}
        onChange={(event) => scene.setEveryTrial(event.currentTarget.checked)}
      />
      Every trial of each run
    </label>
  );
  return (
    <Card id="trials" title="Trials" controls={shareRuns && toggle}>
      {quantities.length > 1 && begun.length > 1 && (
        <>
          <Parallel scene={scene} quantities={quantities} trials={begun} />
          <Filters scene={scene} />
        </>
      )}
      <PagedTable
        label="Trials"
        columns={columns}
        rows={rows}
        idOf={(trial) => trial.id}
        selected={selected?.id}
        chosen={scene.chosen}
        onSelect={(trial) => scene.select(trial.id)}
        pageSize={15}
      >
        <Prose text={notes} />
      </PagedTable>
    </Card>
  );
}
