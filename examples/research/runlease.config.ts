import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { defineConfig } from "runlease";

const server = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-filesystem/dist/index.js",
);

export default defineConfig({
  mcpServers: {
    // Its tools are named files_<name>, and reach only this directory.
    files: { command: process.execPath, args: [server, fileURLToPath(new URL("notes", import.meta.url))] },
  },
  // The server can also write. A request gets those tools only by naming them.
  defaultTools: ["files_list_directory", "files_read_text_file"],
});
