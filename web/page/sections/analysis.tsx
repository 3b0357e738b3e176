// The sections that say why a trial won.

import { useMemo } from "preact/hooks";
import type { Importance as Shares, Trial } from "../data";
import { isCrowded } from "../listing";
import type { Quantity } from "../quantities";
import type { Scene } from "../scene";
import { useAnswer } from "../source";
import { HeatMap } from "./heat_map";
import { Importance } from "./importance";
import { Card, useFirst, useLastSeen } from "./parts";
import { Scatter } from "./scatter";
import { TradeOffs } from "./trade_offs";

const completedOf = (trials: Trial[]) => trials.filter(({ state }) => state === "completed");

/** The trials of one run differ only in a built-in model's epochs, so that plot takes them all. */
function ByParameter(props: { scene: Scene; score: Quantity }) {
  const { scene, score } = useLastSeen("by-parameter", props);
  const trials = useMemo(() => completedOf(scene.trials), [scene.trials]);
  const every = useMemo(() => completedOf(scene.listing.trials), [scene.listing]);
  const trialsFor = ({ name }: Quantity) => (name === "epochs" ? every : trials);
  const [shown, more] = useFirst(
    scene.parameters.filter((each) => trialsFor(each).length > 1),
    9,
    "parameter",
  );
  if (shown.length === 0) return null;
  return (
    <Card id="by-parameter" title="The score by each parameter">
      <div class={`panels of-${shown.length}`}>
        {shown.map((each) => (
          <Scatter
            key={each.key}
            scene={scene}
            trials={trialsFor(each)}
            across={each}
            up={score}
            height={190}
            heading={score.name}
          />
        ))}
      </div>
      {more}
    </Card>
  );
}

export function Analysis({ scene }: { scene: Scene }) {
  const { score, parameters, status } = scene;
  // A trial that is not the best of its run may still be the best for its time.
  const completed = useMemo(() => completedOf(scene.listing.trials), [scene.listing]);
  const explains = score && parameters.length > 0 && status.sweep.trial_counts.completed > 0;
  const { data: importance } = useAnswer<Shares>(
    explains ? `importance?sweep=${status.sweep.id}` : null,
    { every: isCrowded(scene.listing) && !status.ended ? 10_000 : 2000 },
  );
  // The heat map opens on the parameters that matter most. In a running sweep it would keep moving.
  const ranked = useMemo(() => {
    const shares = status.ended ? (importance?.importance ?? []) : [];
    const shareOf = ({ name }: Quantity) =>
      shares.find(({ parameter }) => parameter === name)?.importance ?? 0;
    return parameters.toSorted((a, b) => shareOf(b) - shareOf(a));
  }, [parameters, importance, status.ended]);

  return (
    <>
      <div class="pair">
        {explains && <Importance importance={importance} />}
        {completed.length > 1 && <TradeOffs scene={scene} trials={completed} />}
      </div>
      {explains && parameters.length > 1 && (
        <HeatMap scene={scene} score={score} parameters={ranked} />
      )}
      {explains && <ByParameter scene={scene} score={score} />}
    </>
  );
}
