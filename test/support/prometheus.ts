import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { tempDir } from "./cleanup.js";
import { freePort } from "./ports.js";
import { ROOT, runProcess, spawnProcess } from "./process.js";

export const PROMETHEUS_DIR = join(ROOT, "deploy/prometheus");

/** Everything that it printed comes with the status, so that a failure explains itself. */
export async function promtool(args: string[], stdin?: string) {
  const { code, stdout, stderr } = await runProcess("promtool", args, {}, { cwd: PROMETHEUS_DIR, stdin });
  return code === 0 ? "passed" : `exit ${code}: ${stdout}${stderr}`;
}

/** Prometheus with the committed config. Only the addresses, the key's path and the intervals are changed. */
export async function startPrometheus(urlsByJob: Record<string, string[]>, keyFile: string) {
  const config = parse(readFileSync(join(PROMETHEUS_DIR, "prometheus.yml"), "utf8"));
  config.global = { scrape_interval: "1s", evaluation_interval: "1s" };
  config.rule_files = config.rule_files.map((file) => join(PROMETHEUS_DIR, file));
  for (const job of config.scrape_configs) {
    job.dns_sd_configs = undefined;
    job.static_configs = [{ targets: urlsByJob[job.job_name].map((url) => new URL(url).host) }];
    if (job.authorization) job.authorization.credentials_file = keyFile;
  }
  const cwd = tempDir();
  writeFileSync(join(cwd, "prometheus.yml"), stringify(config));
  const address = `127.0.0.1:${await freePort()}`;
  const args = [
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    `--web.listen-address=${address}`,
  ];
  await spawnProcess("prometheus", args, {}, { cwd }).waitForOutput(/Server is ready/);

  async function get(path: string) {
    const { data, error } = await (await fetch(`http://${address}/api/v1/${path}`)).json();
    if (error) throw new Error(`${decodeURIComponent(path)}: ${error}`);
    return data;
  }
  return {
    get,
    /** The values of the series, without those that are not numbers, as 0 / 0 is not. */
    async query(expr: string): Promise<number[]> {
      const { result } = await get(`query?query=${encodeURIComponent(expr)}`);
      return result.map(({ value }) => Number(value[1])).filter(Number.isFinite);
    },
  };
}
