export { type Logger, loggable, placeOf } from "../logging/loggable.js";
