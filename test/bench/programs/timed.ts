/** The milliseconds that `work` took. */
export async function timed(work: () => Promise<unknown>) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}
