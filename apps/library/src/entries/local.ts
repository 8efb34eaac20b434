export { startLocalRedis } from "../local/local-redis.js";
export { freePort, HOST, type LocalServer, spawnServer } from "../local/local-server.js";
