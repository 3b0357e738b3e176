import type { ComponentChildren } from "preact";
import type { Status } from "../data";
import { count, formatDate } from "../format";
import { State, StateBar, statesOf, trialsOf } from "./parts";

/** A sweep's name and how far it has come. The children are its controls. */
export function Heading({ status, children }: { status: Status; children?: ComponentChildren }) {
  const { sweep } = status;
  const facts = [sweep.id, sweep.task, sweep.owner, formatDate(sweep.created_unix_seconds)];
  return (
    <header id="heading">
      <div class="naming">
        <h1>{sweep.name}</h1>
        <State state={sweep.state} />
        {children}
      </div>
      <p class="caption">{facts.filter(Boolean).join(" · ")}</p>
      <StateBar sweep={sweep} />
      <p id="summary" class="legend">
        <b>
          {count(trialsOf(sweep), "trial")} in {count(sweep.runs, "run")}
        </b>
        {statesOf(sweep).map(({ state, trials }) => (
          <span key={state} class={`state ${state}`}>
            {count(trials)} {state}
          </span>
        ))}
        {status.pace && <span class="pace">{status.pace}</span>}
      </p>
    </header>
  );
}
