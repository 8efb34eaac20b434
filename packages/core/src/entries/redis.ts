export { UnreadableError } from "../redis/codec.js";
export { connect, describeAddress } from "../redis/connection.js";
export { FORMAT_VERSION, type RunFields } from "../redis/hash-fields.js";
export { JobQueues, jobId, parseJobId, queuePrefix } from "../redis/job-queues.js";
export { GLOBAL, shardOfSpace } from "../redis/keys.js";
export { isUnavailable, RedisLink } from "../redis/redis-link.js";
export { FULL_AT, memoryShare, parseInfo, ping, type ServerInfo, serverInfo } from "../redis/server-info.js";
export { Store, type StoreSettings } from "../redis/store.js";
export { type Activity, type TroubleLog, Troubles } from "../redis/troubles.js";
