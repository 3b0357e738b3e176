// Where the page's data comes from. A live page asks its server for these paths, under `api/`, and
// a saved page holds the answers to some of the last four.
//
//   overview                        Overview
//   status?sweep=ID                 Status, of the latest sweep if ID is empty
//   content?sweep=ID&revision=N     ContentUpdate
//   training?sweep=ID               Why training the sweep here failed, or ""
//   importance?sweep=ID             Importance
//   model?trial=ID                  Model
//   series?trial=ID&place=N         SeriesPlots
//   log?trial=ID                    Log
//
// It posts to pause, resume and cancel, each with ?sweep=ID.

import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";

/** A saved page's answers. A live page has none. */
export const SavedAnswers = createContext<Record<string, unknown> | null>(null);

export const POLL_MILLISECONDS = 700;

export class RequestError extends Error {
  /** The status is 0 if the server did not answer. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  /** Whether the request itself is at fault, as when its sweep has been deleted. */
  get isRefusal(): boolean {
    return this.status >= 400 && this.status < 500;
  }

  /** Whether the server or its coordinator is gone, and may come back. */
  get isOutage(): boolean {
    return this.status === 0 || this.status === 503;
  }
}

/** Returns the body of the answer. Throws RequestError. */
export async function request(path: string, method = "GET"): Promise<string> {
  let response: Response;
  let text: string;
  try {
    // Some browsers send no origin with a command unless the request may have a referrer.
    response = await fetch(`api/${path}`, { method, referrerPolicy: "same-origin" });
    text = await response.text();
  } catch {
    throw new RequestError("'trawl ui' does not answer. If it has ended, start it again.", 0);
  }
  if (response.ok) return text;
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new RequestError(isJson ? JSON.parse(text).error : text, response.status);
}

/**
 * Calls `step` after a delay, and then for as long as it returns another. It rests while the page
 * is hidden. Returns the function that ends it, after which `isWanted` is false.
 */
export function repeat(
  delay: number,
  step: (isWanted: () => boolean) => Promise<number | null>,
): () => void {
  let wanted = true;
  const run = async () => {
    const next = document.hidden ? POLL_MILLISECONDS : await step(() => wanted);
    if (wanted && next !== null) timer = setTimeout(run, next);
  };
  let timer = setTimeout(run, delay);
  return () => {
    wanted = false;
    clearTimeout(timer);
  };
}

export interface Answer<T> {
  /** While `loading`, this is the answer to an earlier path. Only a refusal ends it. */
  data?: T;
  error?: RequestError;
  loading: boolean;
}

interface Asking {
  /** The milliseconds after which to ask again. */
  every?: number;
  /** The milliseconds to wait first, in case the user moves on. */
  delay?: number;
  /** The path is asked for again when this changes. */
  version?: string;
}

/** Asks for a path, unless it is null. In a saved page, a path with no answer has no data. */
export function useAnswer<T>(path: string | null, asking: Asking = {}): Answer<T> {
  const { every, delay = 0, version } = asking;
  const saved = useContext(SavedAnswers);
  const [last, setLast] = useState<{ path: string; data?: T; error?: RequestError }>();

  useEffect(() => {
    if (saved || path === null) return;
    let lastText = "";
    return repeat(delay, async (isWanted) => {
      try {
        const text = await request(version === undefined ? path : `${path}&version=${version}`);
        if (isWanted() && text !== lastText) setLast({ path, data: JSON.parse(text) });
        lastText = text;
        return every ?? null;
      } catch (thrown) {
        const error = thrown as RequestError;
        const keeps = (old?: { path: string }) => !error.isRefusal && old?.path === path;
        if (isWanted())
          setLast((old) => ({ path, error, data: keeps(old) ? old?.data : undefined }));
        lastText = "";
        return error.isOutage ? POLL_MILLISECONDS : (every ?? null);
      }
    });
  }, [saved, path, every, delay, version]);

  if (path === null) return { loading: false };
  if (saved) return { data: saved[path] as T | undefined, loading: false };
  const loading = last?.path !== path;
  return { data: last?.data, error: loading ? undefined : last?.error, loading };
}
