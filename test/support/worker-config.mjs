// The config of the tests' worker processes. Its tools run in the test's tool server.
const { toolUrl, tools, ...config } = JSON.parse(process.env.TEST_CONFIG);

const forwarding =
  (name) =>
  async (args, { signal, ...context }) => {
    const body = JSON.stringify({ name, args, context });
    const { value, error } = await (
      await fetch(toolUrl, { method: "POST", body, signal: args.ignoresSignal ? undefined : signal })
    ).json();
    if (error) throw new Error(error);
    if (value === "crash the worker") process.kill(process.pid, "SIGKILL");
    return value;
  };

export default { ...config, tools: tools.map((tool) => ({ ...tool, execute: forwarding(tool.name) })) };
