import { useState } from "preact/hooks";
import type { Status } from "../data";
import { POLL_MILLISECONDS, request, useAnswer } from "../source";

/** Pauses, resumes and cancels a sweep. Cancelling asks first. */
export function Controls({ status }: { status: Status }) {
  const { sweep, ended, resumable } = status;
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState(false);
  const [refusal, setRefusal] = useState("");
  const training = useAnswer<string>(resumable ? `training?sweep=${sweep.id}` : null, {
    every: POLL_MILLISECONDS,
  });
  if (ended) return null;

  const send = async (command: string) => {
    setBusy(true);
    setAsking(false);
    setRefusal(
      await request(`${command}?sweep=${sweep.id}`, "POST").then(
        () => "",
        (error: Error) => error.message,
      ),
    );
    setBusy(false);
  };
  const button = (name: string, act: () => void, look = "") => (
    <button
      type="button"
      id={name.toLowerCase().replace(/ /g, "-")}
      class={look}
      aria-disabled={busy}
      onClick={() => busy || act()}
    >
      {name}
    </button>
  );
  const failure = refusal || training.data;
  return (
    <div class="commands">
      {asking ? (
        <>
          <span>End every unfinished trial?</span>
          {button("End them", () => send("cancel"), "danger")}
          {button("Keep going", () => setAsking(false))}
        </>
      ) : (
        <>
          {resumable
            ? button("Resume", () => send("resume"), "primary")
            : button("Pause", () => send("pause"))}
          {button("Cancel", () => setAsking(true))}
        </>
      )}
      {failure && <p role="alert">{failure}</p>}
    </div>
  );
}
