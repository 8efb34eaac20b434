export { asPromptBody } from "../body.js";
export { rulesOf } from "../models.js";
export { checkRules } from "../rules.js";
