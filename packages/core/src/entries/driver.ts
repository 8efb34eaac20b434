export { exitOf, waitingStep } from "../agent/activation.js";
export { drive } from "../agent/driver.js";
export { emptyWrite } from "../agent/journal-writer.js";
