function readOrEmpty(path: string): string {
  try {
    return process.getBuiltinModule("node:fs").readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** The smallest CPU quota, in cores, of this process's control group and those above it. */
export function quotaCores(read: (path: string) => string = readOrEmpty): number {
  const { posix } = process.getBuiltinModule("node:path");
  const limits = [`${read("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")} ${read("/sys/fs/cgroup/cpu/cpu.cfs_period_us")}`];
  for (let group = /^0::(\/.*)$/m.exec(read("/proc/self/cgroup"))?.[1] ?? "/"; ; group = posix.dirname(group)) {
    limits.push(read(posix.join("/sys/fs/cgroup", group, "cpu.max")));
    if (group === "/") break;
  }
  const cores = limits.map((limit) => {
    const [quota, period] = limit.trim().split(/\s+/).map(Number);
    return quota > 0 && period > 0 ? Math.max(1, Math.floor(quota / period)) : Infinity;
  });
  return Math.min(...cores);
}

/** The cores this process may keep busy. Before Node 22, `availableParallelism` ignores a container's quota. */
export function usableCores(): number {
  return Math.min(process.getBuiltinModule("node:os").availableParallelism(), quotaCores());
}
