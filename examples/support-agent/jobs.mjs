// A stand-in for the export service's queue: a file for each job.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

const DIR = ".runlease/support-agent";

/** @typedef {{ orderId: string, completionToken: string }} Job */

/** @type {(id: string, job: Job) => Promise<void>} */
export async function queueExport(id, job) {
  await mkdir(DIR, { recursive: true });
  await writeFile(join(DIR, `${id}.json`), JSON.stringify(job), { mode: 0o600 });
}

/** @param {(job: Job) => Promise<void>} work */
export async function workOffExports(work) {
  await mkdir(DIR, { recursive: true });
  for (const name of await readdir(DIR)) {
    await work(JSON.parse(await readFile(join(DIR, name), "utf8")));
    await rm(join(DIR, name));
  }
}
