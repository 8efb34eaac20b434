export { readArguments } from "../schema/arguments.js";
export { APPLICATORS, DEFINITIONS, mapSubschemas, respellExclusiveBounds } from "../schema/keywords.js";
export { pinSchema } from "../schema/prepare.js";
export { schemaProblem } from "../schema/schema-check.js";
export { follow } from "../schema/schema-index.js";
export {
  CHECK_LIMIT_MS,
  findFaults,
  hasPatterns,
  isCutShort,
  quickFaults,
  TOO_COMPLEX,
  UNCHECKED,
} from "../schema/validate.js";
export { isZodSchema, toJsonSchema } from "../schema/zod-schema.js";
