import type { Cluster, Redis } from "ioredis";

// ioredis listens for only a socket's first error. A TLS socket can report a second, which would end the process.
// So each socket of our own connections gets a lasting listener. A host's connections are left as they are.

/** ioredis has reported the first error, and the second says no more. */
function alreadyReported() {}

function onAssigned<Value>(owner: object, name: string, listener: (value: Value) => void) {
  let current: Value | undefined = Reflect.get(owner, name);
  if (current) listener(current);
  Object.defineProperty(owner, name, {
    configurable: true,
    get: () => current,
    set(value: Value | undefined) {
      current = value;
      if (value) listener(value);
    },
  });
}

/** Guards the connections that a method of `owner` makes. */
function guardMade<Made>(owner: object | undefined, method: string, guard: (made: Made) => Made) {
  const make = owner && Reflect.get(owner, method);
  if (make) Reflect.set(owner, method, (...args: unknown[]) => guard(Reflect.apply(make, owner, args)));
}

export function guardSockets(redis: Redis): Redis {
  onAssigned<Redis["stream"]>(redis, "stream", (socket) => socket.on("error", alreadyReported));
  guardMade(redis, "duplicate", guardSockets);
  guardMade(Reflect.get(redis, "connector"), "connectToSentinel", guardSockets);
  return redis;
}

export function guardCluster(cluster: Cluster): Cluster {
  cluster.on("+node", guardSockets);
  guardMade(cluster, "duplicate", guardCluster);
  const subscriptions = Reflect.get(cluster, "subscriber");
  if (subscriptions) onAssigned(subscriptions, "subscriber", guardSockets);
  return cluster;
}
