import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder =
  process.env.RUNLEASE_CONFORMANCE_DIR ?? fileURLToPath(new URL("../../../shared", import.meta.url));

/** The path of a file of reference data, which is kept outside the project. */
export const reference = (...parts: string[]) => join(folder, ...parts);
