import type { Scope } from "@runlease/contract";
import type { ComponentType } from "preact";
import { useCaller } from "./data/caller.js";
import { useLocation } from "./data/location.js";
import { ApprovalsPage } from "./pages/approvals.js";
import { NewRunPage } from "./pages/new-run.js";
import { OverviewPage } from "./pages/overview.js";
import { RunsPage } from "./pages/runs.js";
import { TasksPage } from "./pages/tasks.js";
import { Empty, Page } from "./parts/basics.js";
import { RunPage } from "./run/page.js";

interface Section {
  where: string;
  label: string;
  /** Any one will do. */
  scopes: Scope[];
  Show: ComponentType<{ query: URLSearchParams }>;
}

const SECTIONS: Section[] = [
  { where: "/", label: "Overview", scopes: ["read"], Show: OverviewPage },
  { where: "/runs", label: "Runs", scopes: ["read"], Show: RunsPage },
  { where: "/approvals", label: "Approvals", scopes: ["read", "approve"], Show: ApprovalsPage },
  { where: "/tasks", label: "Tasks", scopes: ["read"], Show: TasksPage },
  { where: "/new", label: "New run", scopes: ["submit"], Show: NewRunPage },
];

const DeadEnd = ({ title, text }: { title: string; text: string }) => (
  <Page title={title}>
    <div class="panel">
      <Empty title={text} />
    </div>
  </Page>
);

export function Shell({ onSignOut }: { onSignOut?: () => void }) {
  const caller = useCaller();
  const { where, query } = useLocation();
  const offered = SECTIONS.filter(({ scopes }) => scopes.some(caller.can));
  const [, runRef] = /^\/runs\/([^/]+)$/.exec(where) ?? [];
  const wanted = SECTIONS.find((section) => section.where === (runRef ? "/runs" : where));
  // A key that cannot read starts at the first page that it can use.
  const section = where === "/" ? (offered[0] ?? wanted) : wanted;

  function content() {
    if (!section) return <DeadEnd title="Not found" text="The inspector has no such page." />;
    if (!offered.includes(section)) {
      const text = `This page needs a key with the scope “${section.scopes.join("” or “")}”.`;
      return <DeadEnd title={section.label} text={text} />;
    }
    return runRef ? <RunPage runRef={runRef} query={query} /> : <section.Show query={query} />;
  }

  return (
    <>
      <header class="top">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width={20} height={20} />
          runlease
        </a>
        <nav aria-label="Main">
          {offered.map((each) => (
            <a key={each.where} href={`#${each.where}`} aria-current={each === section && "page"}>
              {each.label}
            </a>
          ))}
        </nav>
        {onSignOut && (
          <div class="line who">
            <span
              class="muted one-line"
              title={`Scopes: ${caller.scopes.join(", ")}. Spaces: ${caller.spaces.join(", ")}.`}
            >
              {caller.name}
            </span>
            <button type="button" onClick={onSignOut}>
              Sign out
            </button>
          </div>
        )}
      </header>
      <main key={where}>{content()}</main>
    </>
  );
}
