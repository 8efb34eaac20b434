import type { Logger } from "pino";
import { pino } from "pino";

export const defaultLogger = (): Logger => pino({ name: "runlease" });
