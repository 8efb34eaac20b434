import assert from "node:assert/strict";
import { spawnCli } from "../../support/process.js";
import { peakRssMb } from "./meters.js";

/** `runlease serve`, and a way to run the command against it that measures the command. */
export async function startProducer(env: Record<string, string | undefined>) {
  const producer = spawnCli(["serve", "--port", "0"], env);
  const [line] = await producer.waitForOutput(/^.*"producer listening".*$/m);

  async function measure(...args: string[]) {
    const [startMs, cli] = [performance.now(), spawnCli(args, { RUNLEASE_URL: JSON.parse(line).url })];
    let peakMb = 0;
    const watching = setInterval(() => {
      peakMb = peakRssMb(cli.pid) ?? peakMb;
    }, 20);
    const { code } = await cli.exited;
    clearInterval(watching);
    assert.equal(code, 0, cli.stderr());
    return { seconds: (performance.now() - startMs) / 1000, peakMb };
  }
  return { pid: producer.pid, measure };
}
