import { useContext } from "preact/hooks";
import type { Model as Figures, Trial } from "../data";
import { numberOf } from "../format";
import type { Scene } from "../scene";
import { SavedAnswers, useAnswer } from "../source";
import { Confusion } from "./confusion";
import { Forecast } from "./forecast";
import { Card, Prose } from "./parts";

function explainLack(trial: Trial, sweep: string): string {
  const number = numberOf(trial);
  if (trial.state !== "completed")
    return `Trial ${number} has no model, since its state is ${trial.state}.`;
  const command = `'trawl report ${sweep} --trial ${number}'`;
  return trial.weights_kept
    ? `This file does not hold the model of trial ${number}. ${command} draws it.`
    : `The weights of trial ${number} were not kept. ${command} trains it again, and draws it.`;
}

/** The selected trial's model at work. If that cannot be had, another's stands in, and says so. */
export function Model({ scene, selected }: { scene: Scene; selected: Trial }) {
  const saved = useContext(SavedAnswers);
  const { sweep, ended, hasFinal, best } = scene.status;
  const isThere = (trial: Trial) =>
    saved ? `model?trial=${trial.id}` in saved : trial.weights_kept;
  const shown = isThere(selected) ? selected : scene.listing.trials.find(isThere);
  // The best trial stands for the sweep, whose forecast changes when it ends.
  const versionOf = (id?: string) => (id === best ? `${ended}-${hasFinal}` : "");
  const { data, error, loading } = useAnswer<Figures>(shown ? `model?trial=${shown.id}` : null, {
    version: versionOf(shown?.id),
    delay: 100,
  });

  const notices = [
    shown !== selected && sweep.trial_counts.completed > 0 && explainLack(selected, sweep.id),
    shown && shown !== selected && `Trial ${numberOf(shown)} is shown in its place.`,
    error?.message ?? data?.missing,
    loading && !data && "Running the model…",
  ].filter((notice) => typeof notice === "string");
  const subject = data
    ? `Trial ${numberOf(data.trial)}${sweep.repeats > 1 ? "'s first repeat" : ""}`
    : "";
  return (
    <div id="model" class={loading && data ? "loading" : ""}>
      {notices.length > 0 && (
        <p class="notice">
          <Prose text={notices} />
        </p>
      )}
      {data?.forecast && (
        <Forecast
          forecast={data.forecast}
          trial={data.trial}
          subject={subject}
          version={versionOf(data.trial)}
        />
      )}
      {data?.confusion && <Confusion confusion={data.confusion} subject={subject} />}
      {data?.sample && (
        <Card id="sample" title="Generated text" caption={`${subject} wrote this, with no prompt.`}>
          <pre>{data.sample}</pre>
        </Card>
      )}
    </div>
  );
}
