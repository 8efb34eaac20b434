import { apiWith, storeKey } from "../data/api.js";
import { useSubmit } from "../data/forms.js";
import { Notice, Page, Problem } from "../parts/basics.js";
import { Check } from "../parts/forms.js";

export function SignInPage({ wasRefused, onDone }: { wasRefused?: boolean; onDone(): void }) {
  const { onSubmit, isBusy, error } = useSubmit(async (fields) => {
    const key = fields.text("key") ?? "";
    if (!/^[ -~]+$/.test(key)) throw new Error("An API key has only plain ASCII characters. Copy it again.");
    await apiWith(key).call("GET /v1/caller");
    storeKey(key, fields.has("stay"));
    onDone();
  });
  return (
    <main class="sign-in">
      <img src="icon.svg" alt="" width={32} height={32} />
      <Page title="Sign in" heading="Sign in to runlease">
        <form class="panel padded stack" onSubmit={onSubmit}>
          {wasRefused && !error && <Notice tone="warn">Your key is no longer accepted.</Notice>}
          <label class="field">
            <span>API key</span>
            <input type="password" name="key" required autocomplete="off" />
          </label>
          <Check name="stay">Stay signed in on this browser</Check>
          <Problem error={error} />
          <button type="submit" class="primary" aria-busy={isBusy}>
            Sign in
          </button>
        </form>
        <p class="muted">
          Use the producer’s admin key, or one made with <code>runlease keys</code>.
        </p>
      </Page>
    </main>
  );
}
