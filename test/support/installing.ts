import { runProcess } from "./process.js";

// npm needs this machine's way to its registry, but not the settings of an npm that runs these tests.
const NETWORK = /^(npm_config_(registry|cache|userconfig|cafile)|(https?|no)_proxy|node_extra_ca_certs)$/i;
export const NETWORK_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => NETWORK.test(name)),
);

/** Runs a command that may install packages, and gives its output. */
export async function succeed(cwd: string, command: string, ...args: string[]) {
  const { code, stdout, stderr } = await runProcess(command, args, NETWORK_ENV, { cwd });
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}\n${stdout}${stderr}`);
  return stdout;
}
