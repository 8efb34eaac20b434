// Sets a process's clock off by TEST_SKEW_MS. Its timers are not affected, as with a real clock that is wrong.
const skewMs = Number(process.env.TEST_SKEW_MS);
const { now } = Date;
Date.now = () => now() + skewMs;
globalThis.Date = new Proxy(Date, {
  construct: (Real, given, target) =>
    Reflect.construct(Real, given.length > 0 ? given : [Date.now()], target),
});
