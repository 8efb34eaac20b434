import { createHash } from "node:crypto";
import { ALL_SCRIPTS } from "@runlease/core/redis";
import { onCleanup } from "./cleanup.js";

const READ_CLOCK = /local clock = call\("TIME"\).*/;

function shiftScripts(seconds: number) {
  for (const script of ALL_SCRIPTS) {
    script.text = script.text.replace(
      READ_CLOCK,
      `local clock = call("TIME") clock[1] = clock[1] + ${seconds}`,
    );
    script.sha = createHash("sha1").update(script.text).digest("hex");
  }
}

/** Moves Redis's clock, as the scripts of this process see it, to the second. It goes on from there. */
export function setRedisClock(time: string) {
  shiftScripts(Math.ceil((Date.parse(time) - Date.now()) / 1000));
  onCleanup(() => shiftScripts(0));
}
