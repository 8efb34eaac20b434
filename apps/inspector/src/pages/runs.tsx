import type { RunPage } from "@runlease/contract";
import { withFilters } from "../data/api.js";
import { useCaller } from "../data/caller.js";
import { fieldsOf } from "../data/forms.js";
import { goTo, link, runLink } from "../data/location.js";
import { useResource } from "../data/polling.js";
import { Empty, Loaded, Page, STATE_LOOKS } from "../parts/basics.js";
import { Field } from "../parts/forms.js";
import { Pager } from "../parts/pager.js";
import { RunTable } from "../parts/run-table.js";

const FILTERS = {
  space: "Space",
  piece: "Piece",
  group: "Group",
  taskId: "Task id",
  sessionId: "Conversation",
  parentRef: "Parent run",
};

type Filters = Record<string, string | undefined>;

function FilterForm({ filters }: { filters: Filters }) {
  function apply(event: SubmitEvent) {
    event.preventDefault();
    const fields = fieldsOf(event);
    const given = Object.keys(FILTERS).map((name) => [name, fields.text(name)]);
    goTo(link("/runs", { state: filters.state, ...Object.fromEntries(given) }));
  }
  return (
    <form class="filters" onSubmit={apply} aria-label="Filters">
      {Object.entries(FILTERS).map(([name, label]) => (
        <Field key={`${name} ${filters[name]}`} name={name} label={label} defaultValue={filters[name]} />
      ))}
      <button type="submit">Filter</button>
    </form>
  );
}

function openRun(event: SubmitEvent) {
  event.preventDefault();
  const runRef = fieldsOf(event).text("runRef");
  if (runRef) goTo(runLink(runRef));
}

function NoRuns({ filters, hasMore }: { filters: Filters; hasMore: boolean }) {
  const { can } = useCaller();
  if (hasMore) return <Empty title="None of these runs match">Older ones may.</Empty>;
  if (!Object.values(filters).some(Boolean)) {
    return <Empty title="No runs yet">{can("submit") && <a href="#/new">Submit the first one</a>}</Empty>;
  }
  const isOwned = filters.group ?? filters.taskId ?? filters.sessionId;
  return (
    <Empty title="No run matches">
      {isOwned && !filters.space && "Groups, tasks and conversations belong to a space, so name that too. "}
      <a href="#/runs">Clear the filters</a>
    </Empty>
  );
}

export function RunsPage({ query }: { query: URLSearchParams }) {
  const filters: Filters = Object.fromEntries(
    ["state", ...Object.keys(FILTERS)].map((name) => [name, query.get(name) ?? undefined]),
  );
  const page = useResource<RunPage>(
    withFilters("v1/runs", { ...filters, cursor: query.get("cursor") ?? undefined }),
  );
  const states = Object.entries(STATE_LOOKS).map(([state, [label]]) => [state, label]);
  const opener = (
    <form onSubmit={openRun}>
      <input
        name="runRef"
        class="opener"
        aria-label="Open a run by its id"
        placeholder="Open a run by its id"
      />
    </form>
  );
  return (
    <Page title="Runs" tools={opener}>
      <nav class="segments" aria-label="State">
        {[[undefined, "All"], ...states].map(([state, label]) => (
          <a key={label} href={link("/runs", { ...filters, state })} aria-current={state === filters.state}>
            {label}
          </a>
        ))}
      </nav>
      <FilterForm filters={filters} />
      <Loaded from={page}>
        {({ runs, nextCursor }) => (
          <>
            <div class="panel">
              {runs.length > 0 ? (
                <RunTable runs={runs} />
              ) : (
                <NoRuns filters={filters} hasMore={!!nextCursor} />
              )}
            </div>
            <Pager to="/runs" query={query} next={nextCursor} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
