import { ThreadChecker } from "@runlease/core/checking";
import { Deployment } from "@runlease/core/features";
import { loggable, markHandled } from "@runlease/core/logging";
import { Outgoing } from "@runlease/core/outgoing";
import { defaultLogger, fleetMetrics, startMaintenance } from "@runlease/core/service";
import { checkConfig } from "./config/config.js";
import { Engine } from "./engine.js";
import type { Worker, WorkerOptions } from "./options.js";
import { workerSettings } from "./options.js";
import { createAnthropicModel } from "./provider/anthropic.js";
import type { StatusServer } from "./status-server.js";
import { startStatusServer } from "./status-server.js";
import { openToolbox } from "./tools/toolbox.js";

export type { Worker, WorkerOptions };

const statusServers = new WeakMap<Worker, StatusServer>();

/** Starts a worker. If Redis is down it starts unready, and goes to work when Redis is up. */
export async function createWorker(options: WorkerOptions = {}): Promise<Worker> {
  const settings = workerSettings(options);
  const config = checkConfig(options.config ?? {});
  const { log = defaultLogger(), env = {} } = options;

  // Each part adds its own closing, so that a start that fails half-way leaves nothing running.
  const closings: (() => unknown)[] = [];
  let closing: Promise<void> | undefined;
  let onClosed = () => {};
  const closeAll = async () => {
    for (const close of closings.toReversed()) await close();
  };
  const close = () => {
    closing ??= closeAll();
    return closing.then(onClosed);
  };

  try {
    const { client, streamIdleMs: idleTimeoutMs, streamTotalMs: totalTimeoutMs } = config;
    const model = createAnthropicModel({
      ...options.provider,
      proxy: options.provider?.proxy ?? options.proxy,
      ...{ client, idleTimeoutMs, totalTimeoutMs },
      onCountFailed: (type) =>
        log.warn({ type }, "the provider did not count a prompt, so its upper bound is reserved"),
      onMarkStyle: (style) =>
        log.warn({ style }, "the provider refused cache marks, so their style has changed"),
    });
    closings.push(() => model.close());
    const checker = new ThreadChecker();
    const outgoing = new Outgoing(options.proxy, { headersTimeout: 0, bodyTimeout: 0 });
    closings.push(() => Promise.all([checker.close(), outgoing.destroy()]));
    const toolbox = await openToolbox(config, { log, env, checker, outgoing, slots: settings.concurrency });
    closings.push(() => toolbox.close());
    const store = new Deployment(options, {
      log,
      isService: true,
      onWarning: (warning) => log.warn(warning),
    });
    const maintenance = startMaintenance(store, { log });
    closings.push(maintenance.close);

    const engine = new Engine({
      store,
      settings,
      config,
      toolbox,
      model,
      checker,
      log,
      aroundToolCall: options.aroundToolCall,
    });
    const sources = {
      checkReady: () => engine.checkReady(),
      ownMetrics: () => engine.metrics.registry.metrics(),
      fleetMetrics: () => fleetMetrics(store),
    };
    const { host, metricsPort, pool, concurrency } = settings;
    const isConnected = await maintenance.started;
    const { replaces } = options;
    const server =
      (replaces && statusServers.get(replaces)) ??
      (metricsPort === undefined ? undefined : await startStatusServer(host, metricsPort, sources));
    closings.push(
      () => server?.sources === sources && server.close(),
      () => engine.drain(),
    );

    const working = maintenance.connected.then(() => engine.start());
    if (isConnected) await working;
    const stopped = new Promise<void>((resolve, reject) => {
      onClosed = resolve;
      const giveUp = (error: unknown) => {
        if (closing) return;
        log.error({ error: loggable(error) }, "the worker is stopping");
        reject(error);
        close().catch(store.troubles.reporter("closing"));
      };
      working.catch(giveUp);
      maintenance.refused.catch(giveUp);
    });
    log.info(
      { id: engine.id, pool, concurrency, tools: toolbox.tools.size, url: server?.url },
      "worker started",
    );
    const worker = { id: engine.id, url: server?.url, close, stopped: markHandled(stopped) };
    if (server) statusServers.set(worker, Object.assign(server, { sources }));
    if (replaces) closings.unshift(replaces.close);
    replaces?.close().catch(store.troubles.reporter("closing"));
    return worker;
  } catch (error) {
    await close();
    throw error;
  }
}
