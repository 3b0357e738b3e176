import { capitalized } from "../format";
import { Prose } from "../sections/parts";
import type { RequestError } from "../source";

/** Floats over the page, so that nothing moves when it comes and goes. */
export function Trouble({ error }: { error?: RequestError }) {
  if (!error) return null;
  return (
    <p id="trouble" role="alert">
      {error.status === 503 && <b>Reconnecting. </b>}
      <Prose text={capitalized(error.message)} />
    </p>
  );
}
