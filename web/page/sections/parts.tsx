// Small pieces that several sections use.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Sweep, TrialState } from "../data";
import { count } from "../format";
import { isCrowded } from "../listing";
import type { Quantity } from "../quantities";
import type { Scene } from "../scene";

interface CardProps {
  id: string;
  title: string;
  caption?: ComponentChildren;
  controls?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ id, title, caption, controls, children }: CardProps) {
  return (
    <section id={id} class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {controls && <div class="controls">{controls}</div>}
      </header>
      {caption && <p class="caption">{caption}</p>}
      {children}
    </section>
  );
}

/**
 * The properties with which to draw the card that has this id. In a crowded sweep, a card that is
 * out of sight keeps the last that it had, and so is not drawn again until it comes into view.
 */
export function useLastSeen<Props extends { scene: Scene }>(id: string, props: Props): Props {
  const [inSight, setInSight] = useState(true);
  const seen = useRef(props);
  const crowded = isCrowded(props.scene.listing);
  // Any drawing may be the one that makes the card.
  useEffect(() => {
    const card = document.getElementById(id);
    if (!card || !crowded) return;
    const observer = new IntersectionObserver((entries) => {
      for (const entry of entries) setInSight(entry.isIntersecting);
    });
    observer.observe(card);
    return () => observer.disconnect();
  });
  if (inSight || !crowded) seen.current = props;
  return seen.current;
}

/** Sentences, in which a quoted command of Trawl's is set as code. Empty ones are left out. */
export function Prose({ text }: { text: string | (string | false | undefined)[] }) {
  const whole = typeof text === "string" ? text : text.filter(Boolean).join(" ");
  return (
    <>
      {whole
        .split(/'(trawl [^']*)'/)
        .map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
    </>
  );
}

export function State({ state }: { state: string }) {
  return <span class={`state ${state}`}>{state}</span>;
}

const STATES: TrialState[] = [
  "completed",
  "pruned",
  "diverged",
  "failed",
  "cancelled",
  "running",
  "queued",
];

export const statesOf = (sweep: Sweep) =>
  STATES.map((state) => ({ state, trials: sweep.trial_counts[state] })).filter(
    ({ trials }) => trials > 0,
  );

export const trialsOf = (sweep: Sweep) =>
  statesOf(sweep).reduce((sum, { trials }) => sum + trials, 0);

/** A bar with a part for each state that trials are in. */
export function StateBar({ sweep }: { sweep: Sweep }) {
  return (
    <span class="state-bar" aria-hidden="true">
      {statesOf(sweep).map(({ state, trials }) => (
        <span key={state} class={state} style={{ flexGrow: trials }} />
      ))}
    </span>
  );
}

interface ChoiceProps {
  label: string;
  options: Quantity[];
  value: Quantity;
  onChoose(key: string): void;
}

export function Choice({ label, options, value, onChoose }: ChoiceProps) {
  return (
    <select
      aria-label={label}
      value={value.key}
      onChange={(event) => onChoose(event.currentTarget.value)}
    >
      {options.map(({ key, name }) => (
        <option key={key} value={key}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** The first few of some items, and a button that shows the rest. */
export function useFirst<T>(items: T[], most: number, noun: string): [T[], ComponentChildren] {
  const [all, setAll] = useState(false);
  if (items.length <= most) return [items, null];
  const button = (
    <button type="button" class="more" onClick={() => setAll(!all)}>
      {all ? `Show only the first ${most}` : `Show all ${count(items.length, noun)}`}
    </button>
  );
  return [all ? items : items.slice(0, most), button];
}
