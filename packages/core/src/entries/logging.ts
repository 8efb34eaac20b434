export { type Logger, loggable, placeOf } from "../logging/loggable.js";
export { markHandled, pause, unlessAborted } from "../logging/promises.js";
