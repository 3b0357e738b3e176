import type { Problem } from "../data";
import { count, numberOf } from "../format";
import type { Scene } from "../scene";
import { Card, Prose } from "./parts";

/** The message's first line is a sentence, and any others are a program's own output. */
export function Message({ text }: { text: string }) {
  const [first, ...rest] = text.trimEnd().split("\n");
  return (
    <>
      <p class="message">{first}</p>
      {rest.length > 0 && <pre>{rest.map((line) => line.replace(/^ {4}/, "")).join("\n")}</pre>}
    </>
  );
}

function Entry({ problem, scene }: { problem: Problem; scene: Scene }) {
  const hasLog = scene.status.sweep.task === "program";
  const show = () => {
    scene.select(problem.trial);
    document.getElementById(hasLog ? "log" : "curves")?.scrollIntoView({ block: "start" });
  };
  return (
    <li class={problem.state}>
      <Message text={problem.message} />
      <p class="remedy">
        <Prose text={problem.remedy} />
      </p>
      <p class="caption">
        <button type="button" onClick={show}>
          {hasLog ? "Show the log of" : "Show"} trial {numberOf(problem.trial)}
        </button>{" "}
        {problem.origin}
      </p>
    </li>
  );
}

export function Problems({ scene }: { scene: Scene }) {
  const { problems, otherFailures } = scene.listing.findings;
  if (problems.length === 0) return null;
  return (
    <Card id="problems" title="What went wrong">
      <ul>
        {problems.map((problem) => (
          <Entry key={problem.trial} problem={problem} scene={scene} />
        ))}
      </ul>
      {otherFailures > 0 && (
        <p class="caption">
          {count(otherFailures, "more trial")} diverged or failed. Select one in the table to see
          why.
        </p>
      )}
    </Card>
  );
}
