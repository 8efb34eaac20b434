import { randomUUID } from "node:crypto";

export const newId = (prefix: string) => `${prefix}_sim${randomUUID().replaceAll("-", "").slice(8)}`;
