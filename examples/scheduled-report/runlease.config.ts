import { readFile } from "node:fs/promises";
import { defineConfig, defineTool } from "runlease";
import { z } from "zod";

const getSales = defineTool({
  name: "get_sales",
  description: "Read yesterday's sales, of one region or of all",
  inputSchema: z.strictObject({ region: z.enum(["north", "south"]).optional() }),
  onCrash: "retry", // It only reads, so running it again does no harm.
  async execute({ region }) {
    const sales = JSON.parse(await readFile(new URL("sales.json", import.meta.url), "utf8"));
    return sales.filter((sale: { region: string }) => !region || sale.region === region);
  },
});

export default defineConfig({ tools: [getSales] });
