import { archivedOnce } from "./check-archive.js";
import {
  callbacksArrive,
  conversationsInOrder,
  nothingLeftToRead,
  retriesGoOn,
  steeringHeardOnce,
  ticksOnTime,
} from "./check-features.js";
import { auditUsage, fleetTotals, ledgerIsExact, noBudgetPassed } from "./check-money.js";
import {
  noEffectRepeated,
  noRunDuplicated,
  noTurnRepeated,
  nothingLost,
  rightOutcomes,
} from "./check-runs.js";
import { outcomesArrive, timersNeverEarly, tokensHold, versionsHold } from "./check-waits.js";
import type { Evidence } from "./evidence.js";

const CHECKS = [
  nothingLost,
  rightOutcomes,
  noTurnRepeated,
  noEffectRepeated,
  noRunDuplicated,
  noBudgetPassed,
  ledgerIsExact,
  conversationsInOrder,
  steeringHeardOnce,
  callbacksArrive,
  retriesGoOn,
  ticksOnTime,
  outcomesArrive,
  tokensHold,
  timersNeverEarly,
  versionsHold,
  nothingLeftToRead,
  archivedOnce,
];

/** Holds what runlease says against what the world saw. It imports nothing from runlease but types. */
export function check(evidence: Evidence) {
  const audit = auditUsage(evidence);
  const violations = [
    ...CHECKS.flatMap((each) => [...each(evidence)]),
    ...audit.violations,
    ...fleetTotals(evidence, audit),
  ];
  return { ...audit, violations };
}
