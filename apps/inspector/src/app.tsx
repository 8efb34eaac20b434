import { useEffect, useState } from "preact/hooks";
import { forgetKey, keyEvents, storedKey } from "./data/api.js";
import type { Caller } from "./data/caller.js";
import { CallerContext } from "./data/caller.js";
import { useResource } from "./data/polling.js";
import { SignInPage } from "./pages/sign-in.js";
import { Problem } from "./parts/basics.js";
import { Shell } from "./shell.js";

const Starting = ({ error }: { error?: Error }) => (
  <main class="sign-in">
    <Problem error={error} />
  </main>
);

function SignedIn({ onSignOut }: { onSignOut?: () => void }) {
  const { data: caller, error } = useResource<Caller>("v1/caller", false);
  if (!caller) return <Starting error={error} />;
  return (
    <CallerContext.Provider value={caller}>
      <Shell onSignOut={onSignOut} />
    </CallerContext.Provider>
  );
}

export function App() {
  const { data: producer, error } = useResource<{ needsKey: boolean }>("inspector.json", false);
  const [state, setState] = useState<"in" | "out" | "refused">(storedKey() ? "in" : "out");
  const leave = (why: typeof state) => {
    forgetKey();
    setState(why);
  };
  useEffect(() => {
    const onRefused = () => leave("refused");
    keyEvents.addEventListener("refused", onRefused);
    return () => keyEvents.removeEventListener("refused", onRefused);
  }, []);

  if (!producer) return <Starting error={error} />;
  if (state === "refused" || (state === "out" && producer.needsKey)) {
    return <SignInPage wasRefused={state === "refused"} onDone={() => setState("in")} />;
  }
  return <SignedIn onSignOut={producer.needsKey ? () => leave("out") : undefined} />;
}
