import { route } from "@runlease/client";
import type { Parameter, RunRecord, Schedule, Task, TaskPage } from "@runlease/contract";
import { taskText } from "@runlease/contract";
import { json, send, withFilters } from "../data/api.js";
import { useCaller } from "../data/caller.js";
import type { Fields } from "../data/forms.js";
import { fieldsOf } from "../data/forms.js";
import { goTo, link, runLink } from "../data/location.js";
import { useNow, useResource } from "../data/polling.js";
import { Empty, Facts, Fold, Json, Loaded, Notice, Page, Status } from "../parts/basics.js";
import { Action, Field } from "../parts/forms.js";
import { Pager } from "../parts/pager.js";
import { intervalText, timeText, untilText } from "../text/format.js";

function scheduleText({ cron, timeZone = "UTC", everyMs, at, afterTask }: Schedule) {
  if (cron) return `${cron} (${timeZone})`;
  if (everyMs) return `Every ${intervalText(everyMs)}`;
  return at ? `Once, at ${timeText(at)}` : `After each completed run of ${afterTask}`;
}

const taskUrl = ({ id, space }: Task, tail = "") => withFilters(route`v1/tasks/${id}` + tail, { space });

function RunNow({ task }: { task: Task }) {
  const declared = task.webhook?.parameters ?? [];
  // The prefix keeps a parameter's name from shadowing a property of the form.
  const fieldOf = ({ name }: Parameter) => `parameter ${name}`;
  async function start(fields: Fields) {
    const values = declared.map((each) => [
      each.name,
      each.kind === "string" ? fields.text(fieldOf(each)) : fields.json(fieldOf(each), each.name),
    ]);
    const body = { parameters: Object.fromEntries(values) };
    const { status, answer } = await send<RunRecord>("POST", taskUrl(task, "/runs"), { body });
    goTo(runLink(answer.runRef, { reused: status === 200 ? "true" : undefined }));
  }
  return (
    <Action label="Run now" title={`Run ${task.id} now?`} confirm="Run now" action={start}>
      {task.overlap === "skip" && <p>If it has a live run, that one opens and no other starts.</p>}
      {declared.map((each) => (
        <Field
          key={each.name}
          label={each.name}
          name={fieldOf(each)}
          required={each.required}
          placeholder={each.kind === "boolean" ? "true or false" : each.kind}
        />
      ))}
    </Action>
  );
}

function Switch({ task, reload }: { task: Task; reload(): void }) {
  const label = task.enabled ? "Disable" : "Enable";
  async function flip() {
    // Read afresh, so that an edit made since the page last refreshed is not undone.
    const body = { ...(await json<Task>(taskUrl(task))), enabled: !task.enabled };
    await send("PUT", taskUrl(task), { body });
    reload();
  }
  return (
    <Action label={label} title={`${label} ${task.id}?`} confirm={label} action={flip}>
      <p>
        {task.enabled
          ? "No trigger starts it any more. Its live runs go on."
          : "Its triggers start runs again."}
      </p>
    </Action>
  );
}

function TaskCard({ task, reload }: { task: Task; reload(): void }) {
  const { can } = useCaller();
  const nowMs = useNow();
  const { id, space, enabled, schedule, webhook, nextRunAt, lastRunRef, problem } = task;
  return (
    <article class="panel" aria-label={id}>
      <header>
        <div class="row">
          <h2>{id}</h2>
          <Status tone={enabled ? "good" : "plain"}>{enabled ? "Enabled" : "Disabled"}</Status>
          <span class="tag quiet">version {task.version}</span>
        </div>
        <div class="row">
          {can("submit") && enabled && <RunNow task={task} />}
          {can("admin") && <Switch task={task} reload={reload} />}
        </div>
      </header>
      <div class="stack padded">
        {problem && (
          <Notice tone="warn" title="Its schedule could not start the latest run.">
            {problem}
          </Notice>
        )}
        <p class="one-line" dir="auto">
          {taskText(task).slice(0, 300)}
        </p>
        <Facts
          rows={{
            Schedule: schedule && scheduleText(schedule),
            Next: enabled && nextRunAt && `${timeText(nextRunAt)}, ${untilText(nextRunAt, nowMs)}`,
            Webhook: webhook && <code>POST {withFilters(`/v1/hooks/${webhook.slug}`, { space })}</code>,
            Owner: task.owner,
            Runs: lastRunRef ? (
              <>
                <a href={runLink(lastRunRef)}>Latest</a> ·{" "}
                <a href={link("/runs", { space, taskId: id })}>All</a>
              </>
            ) : (
              "None"
            ),
          }}
        />
        <Fold summary="The definition as JSON" class="aside">
          <Json value={task} />
        </Fold>
      </div>
    </article>
  );
}

export function TasksPage({ query }: { query: URLSearchParams }) {
  const { homeSpace, hasAllSpaces, spaces } = useCaller();
  const { space = homeSpace, cursor } = Object.fromEntries(query);
  const page = useResource<TaskPage>(withFilters("v1/tasks", { space, cursor }));
  function chooseSpace(event: SubmitEvent) {
    event.preventDefault();
    goTo(link("/tasks", { space: fieldsOf(event).text("space") }));
  }
  const chooser = (
    <form class="row" onSubmit={chooseSpace}>
      <label class="line muted">
        Space
        <input key={space} name="space" defaultValue={space} list="spaces" autocomplete="off" />
      </label>
      <datalist id="spaces">
        {!hasAllSpaces && spaces.map((name) => <option key={name} value={name} />)}
      </datalist>
      <button type="submit">Show</button>
    </form>
  );
  return (
    <Page title="Tasks" tools={chooser}>
      <Loaded from={page}>
        {({ tasks, nextCursor }) => (
          <>
            {tasks.length === 0 && (
              <div class="panel">
                <Empty title={`No tasks in the space “${space}”`}>
                  A task is a stored request that a schedule or a webhook starts. Save one with{" "}
                  <code>runlease tasks apply FILE</code>
                </Empty>
              </div>
            )}
            <div class="pair">
              {tasks.map((task) => (
                <TaskCard key={task.id} task={task} reload={page.reload} />
              ))}
            </div>
            <Pager to="/tasks" query={query} next={nextCursor} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
