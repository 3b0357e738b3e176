import type { Listing, Status, Sweep } from "../data";
import { formatMetric } from "../format";
import { Prose } from "./parts";

const OUTCOMES = {
  better: "Better than the baseline",
  no_better: "No better than the baseline",
  worse: "Worse than the baseline",
};

export function Outcome({ sweep }: { sweep: Sweep }) {
  const { outcome } = sweep.verdict;
  return outcome && <span class={`outcome ${outcome}`}>{OUTCOMES[outcome]}</span>;
}

function Bars({ verdict: { metric, model, baseline } }: { verdict: Sweep["verdict"] }) {
  if (model === null || baseline === null) return null;
  const bars = Object.entries({ model, baseline });
  return (
    <figure class="versus">
      <figcaption>{metric}</figcaption>
      {bars.map(([name, value]) => (
        <div key={name} class={name}>
          <span>{name}</span>
          <b>{formatMetric(value)}</b>
          <i style={{ width: `${(100 * value) / (Math.max(model, baseline) || 1)}%` }} />
        </div>
      ))}
    </figure>
  );
}

/** The findings may come later than the status. */
export function Verdict({ status, findings }: { status: Status; findings?: Listing["findings"] }) {
  const { sweep } = status;
  const reasons = [status.stop, status.hold, status.exclusions].filter(Boolean);
  return (
    <section class={`card verdict ${sweep.verdict.outcome ?? ""}`} aria-label="Verdict">
      <div>
        <Outcome sweep={sweep} />
        <p id="verdict">{status.headline}</p>
        <p id="details">{findings?.details.join(" ")}</p>
        <p id="scope">{status.scope.join(" ")}</p>
        {reasons.map((reason) => (
          <p key={reason} class="reason">
            <Prose text={reason.trim()} />
          </p>
        ))}
        <ul id="hints">
          {findings?.hints.map((hint) => (
            <li key={hint}>{hint}</li>
          ))}
        </ul>
      </div>
      <Bars verdict={sweep.verdict} />
    </section>
  );
}
