import { useLayoutEffect, useRef } from "preact/hooks";
import type { Log as LogParts, Trial } from "../data";
import { numberOf } from "../format";
import { POLL_MILLISECONDS, useAnswer } from "../source";
import { Card, Prose } from "./parts";

function textOf(parts: LogParts, repeats: number): string {
  const heading = ({ repeat, restarted }: LogParts[number]) => {
    if (restarted) return "--- started again\n";
    return repeats > 1 ? `--- repeat ${repeat}\n` : "";
  };
  // A terminal's colour codes arrive spelled out.
  return parts.map((part) => heading(part) + part.text.replace(/\\x1b\[[\d;]*[mK]/g, "")).join("");
}

/** The end of what a program printed. It follows new lines unless the user has scrolled up. */
export function Log({ trial, repeats }: { trial: Trial; repeats: number }) {
  const open = trial.state === "running" || trial.state === "queued";
  const { data, error, loading } = useAnswer<LogParts>(`log?trial=${trial.id}`, {
    every: open ? POLL_MILLISECONDS : undefined,
    version: trial.state,
  });
  const text = data && textOf(data, repeats);
  const element = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    atEnd.current = true;
  }, [trial.id]);
  useLayoutEffect(() => {
    if (atEnd.current && element.current) element.current.scrollTop = element.current.scrollHeight;
  }, [text]);

  const lack = data
    ? "The program has printed nothing."
    : (error?.message ?? `This file does not hold that log. 'trawl logs ${trial.id}' prints it.`);
  return (
    <Card id="log" title={`Log of trial ${numberOf(trial)}`}>
      <pre
        ref={element}
        class={loading ? "loading" : ""}
        onScroll={({ currentTarget: box }) => {
          atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 8;
        }}
      >
        {text ||
          (!loading && (
            <i>
              <Prose text={lack} />
            </i>
          ))}
      </pre>
    </Card>
  );
}
