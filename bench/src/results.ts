// What a run writes to results.json.

export const PEER_NAMES = {
  ours: "This project",
  c: "C",
  bindings: "cuda.bindings",
  core: "cuda.core",
  cupy: "CuPy",
  torch: "PyTorch",
  torchCompile: "torch.compile",
  jax: "JAX",
  fourCores: "This project, 4 cores",
  oneCore: "This project, 1 core",
  fresh: "A new Node process",
};

export type PeerName = keyof typeof PEER_NAMES;

export const PYTHON_PEERS = ["bindings", "core", "cupy", "torch"] as const;

export interface Series {
  /** One value for each round. Empty after an error, so that no figure rests on a wrong result. */
  samples: number[];
  details?: Record<string, number>[];
  verified: boolean;
  error?: string;
}

export interface RowResult {
  bytes: number;
  seconds: number;
  series: Record<string, Series>;
}

export interface Results {
  date: string;
  quick: boolean;
  machine: { device: string; cuda: string; processor: string; cores: number; system: string };
  peers: Partial<Record<PeerName, { version: string } | { missing: string }>>;
  rows: Record<string, RowResult>;
}

/** NaN for no values. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  return sorted[Math.floor(place)] + (sorted[Math.ceil(place)] - sorted[Math.floor(place)]) * (place % 1);
}

/** The median over the rounds, or NaN for what was not measured. */
export function median(row: RowResult | undefined, series: string): number {
  return quantile(row?.series[series]?.samples ?? [], 0.5);
}

/** The largest of a detail over the rounds, or NaN. */
export function worstDetail(row: RowResult | undefined, series: string, detail: string): number {
  return quantile(row?.series[series]?.details?.map((details) => details[detail]) ?? [], 1);
}
