// Loaded into a worker, which then prints its live memory at each SIGUSR2.
let asked = 0;
process.on("SIGUSR2", () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log(`heap ${++asked} ${heapUsed + external}`);
});
