// Questions to `logmill ui`, which asks the master in turn.
import { useEffect, useState } from "preact/hooks";

const PAUSE = 1000;

/** No later try would get another answer. */
class Refusal extends Error {}

export const addressOf = (path: string): string => `/${location.pathname.split("/")[1]}/${path}`;

export async function ask<Answer>(path: string, options: RequestInit = {}): Promise<Answer> {
  const response = await fetch(addressOf(path), options).catch(() => {
    throw new Error("logmill ui does not answer. Is it still running?");
  });
  if (response.ok) return response.json();
  const message = await response.text();
  throw response.status < 500 ? new Refusal(message) : new Error(message);
}

export const messageOf = (error: unknown): string => (error as Error).message;

export interface Asked<Answer> {
  /** The latest, which may be for an earlier path, or from before the error. */
  answer?: Answer;
  isCurrent: boolean;
  error?: string;
}

/** Asks until there is an answer, or if it is `live`, every second. */
export function useAnswer<Answer>(path: string, how: "once" | "live"): Asked<Answer> {
  const [state, setState] = useState<{ path?: string; answer?: Answer; error?: string }>({});
  useEffect(() => {
    const asking = new AbortController();
    const { signal } = asking;
    let timer = 0;
    const later = () => (timer = setTimeout(() => (document.hidden ? later() : attempt()), PAUSE));
    const attempt = async (): Promise<void> => {
      try {
        const answer = await ask<Answer>(path, { signal });
        if (signal.aborted) return;
        setState({ path, answer });
        if (how === "live") later();
      } catch (error) {
        if (signal.aborted) return;
        setState((earlier) => ({ ...earlier, error: messageOf(error) }));
        if (!(error instanceof Refusal)) later();
      }
    };
    attempt();
    return () => {
      asking.abort();
      clearTimeout(timer);
    };
  }, [path, how]);
  return { answer: state.answer, isCurrent: state.path === path, error: state.error };
}

/** The value, once it has stayed the same for a moment. */
export function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 250);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
