export { diagnoseRedis } from "../diagnosis/diagnose.js";
