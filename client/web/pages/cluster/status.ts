// A submission, as `logmill status --watch --as json` gives it.

export interface Count {
  done: number;
  total: number;
}

export interface Job {
  name: string;
  state: string;
  depends_on: string[];
  maps: Count;
  reduces: Count;
  bytes: Count;
  lines: number;
  rejected: number;
  error?: string;
}

export interface Attempt {
  id: string;
  task: string;
  worker: string;
  started_ms: number;
  ended_ms: number;
  state: string;
  reason: string;
}

export interface Status {
  id: string;
  state: string;
  command: string;
  jobs: Job[];
  attempts: Attempt[];
}

export const hasEnded = ({ state }: Status): boolean => state !== "waiting" && state !== "running";
