export { createAnthropicModel } from "../provider/anthropic.js";
