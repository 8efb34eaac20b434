import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./cleanup.js";
import { ROOT, runProcess } from "./process.js";

// npm and pip need this machine's way to their registries, but not the settings of an npm that runs these tests.
const NETWORK =
  /^(npm_config_(registry|cache|userconfig|cafile)|(https?|no)_proxy|node_extra_ca_certs|pip_\w+|ssl_cert_file|requests_ca_bundle)$/i;
export const NETWORK_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => NETWORK.test(name)),
);

/** Runs a command that may install packages, and gives its output. */
export async function succeed(cwd: string, command: string, ...args: string[]) {
  const { code, stdout, stderr } = await runProcess(command, args, NETWORK_ENV, { cwd });
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}\n${stdout}${stderr}`);
  return stdout;
}

/** What a commit of the working tree would hold. Building there leaves this checkout's dist/ alone. */
export async function copyCheckout() {
  const copy = tempDir();
  const files = await succeed(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0")) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  }
  return copy;
}
