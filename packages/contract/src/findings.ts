import { z } from "zod";

export const findingSchema = z.object({
  check: z.string().describe("What was looked at, such as eviction or workers."),
  level: z.enum(["ok", "warning", "serious"]),
  message: z.string(),
  fix: z.string().optional().describe("Present unless the level is ok."),
});

export type Finding = z.infer<typeof findingSchema>;

export const ok = (check: string, message: string): Finding => ({ check, level: "ok", message });

const problem =
  (level: "warning" | "serious") =>
  (check: string, message: string, fix: string): Finding => ({ check, level, message, fix });

export const warning = problem("warning");
export const serious = problem("serious");
