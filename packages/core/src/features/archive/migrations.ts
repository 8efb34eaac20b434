// The archive's tables are a stored format, and its views are public. A released step is never changed: add another.
// `$s` stands for the schema. Content is text under the codec, where JSON has escaped any NUL.

export const MIGRATIONS = [
  `
  -- A row that is erased stays, with only its id, so that a copy which was on its way is turned back.
  CREATE TABLE $s.stored_trees (
    root_ref text COLLATE "C" PRIMARY KEY, space text, finished_at timestamptz, revision int, erased_at timestamptz
  );
  CREATE INDEX ON $s.stored_trees (space, finished_at) WHERE erased_at IS NULL;
  CREATE INDEX ON $s.stored_trees (erased_at) WHERE erased_at IS NOT NULL;

  CREATE TABLE $s.stored_runs (
    run_ref text COLLATE "C" PRIMARY KEY, root_ref text COLLATE "C" NOT NULL, ord bigint NOT NULL,
    space text NOT NULL, piece text NOT NULL, state text NOT NULL, error_code text,
    agent text, agent_version text, root_agent text, model text, session_id text, task_id text,
    parent_ref text COLLATE "C", retry_of text, fork_of text,
    submitted_at timestamptz NOT NULL, started_at timestamptz, finished_at timestamptz NOT NULL,
    turns int NOT NULL, tool_calls int NOT NULL, cost_nano bigint, setup_digest text,
    fields text NOT NULL, tags text NOT NULL, summary text NOT NULL, request text NOT NULL, journal text NOT NULL, files text
  );
  CREATE INDEX ON $s.stored_runs (ord);
  CREATE INDEX ON $s.stored_runs (space, ord);
  CREATE INDEX ON $s.stored_runs (piece, ord) WHERE piece <> 'default';
  CREATE INDEX ON $s.stored_runs (state, ord) WHERE state <> 'completed';
  CREATE INDEX ON $s.stored_runs (error_code, ord) WHERE error_code IS NOT NULL;
  CREATE INDEX ON $s.stored_runs (agent, ord) WHERE agent IS NOT NULL;
  CREATE INDEX ON $s.stored_runs (root_agent, ord) WHERE root_agent IS NOT NULL;
  CREATE INDEX ON $s.stored_runs (session_id, ord) WHERE session_id IS NOT NULL;
  CREATE INDEX ON $s.stored_runs (task_id, ord) WHERE task_id IS NOT NULL;
  CREATE INDEX ON $s.stored_runs (parent_ref, ord) WHERE parent_ref IS NOT NULL;
  CREATE INDEX ON $s.stored_runs (root_ref) WHERE parent_ref IS NOT NULL;

  -- A run's user, tags and groups. Only a name's first value has a name_term, so a run is counted under one.
  CREATE TABLE $s.stored_terms (
    run_ref text COLLATE "C", term text COLLATE "C", ord bigint NOT NULL, name_term text COLLATE "C",
    name text, value text, content text, PRIMARY KEY (run_ref, term)
  );
  CREATE INDEX ON $s.stored_terms (term, ord);

  CREATE TABLE $s.stored_spend (
    run_ref text COLLATE "C", day date, model text, lane text, root_ref text COLLATE "C" NOT NULL,
    space text NOT NULL, agent text, root_agent text,
    input bigint NOT NULL, cache_read bigint NOT NULL, cache_write bigint NOT NULL, output bigint NOT NULL,
    searches bigint NOT NULL, cost_nano bigint NOT NULL, unpriced bigint NOT NULL,
    PRIMARY KEY (run_ref, day, model, lane)
  );
  CREATE INDEX ON $s.stored_spend (day);

  -- Workers' and agents' system prompts with their tools, which hold nothing of any request.
  CREATE TABLE $s.stored_setups (digest text COLLATE "C" PRIMARY KEY, content text NOT NULL);

  CREATE VIEW $s.runs AS
    SELECT r.run_ref, root_ref, parent_ref, retry_of, fork_of, space, piece, agent, agent_version, model, state,
      error_code, session_id, task_id,
      (SELECT value FROM $s.stored_terms t WHERE t.run_ref = r.run_ref AND name = ':user') AS user_id,
      submitted_at, started_at, finished_at, turns, tool_calls, cost_nano / 1e9 AS cost_usd
    FROM $s.stored_runs r;

  CREATE VIEW $s.tags AS SELECT run_ref, name, value FROM $s.stored_terms WHERE name <> ':user';

  CREATE VIEW $s.usage AS
    SELECT run_ref, root_ref, day, space, agent, model, lane, input + cache_read + cache_write AS input_tokens,
      cache_read AS cached_input_tokens, cache_write AS cache_write_tokens, output AS output_tokens,
      searches AS web_searches, cost_nano / 1e9 AS cost_usd, unpriced AS unpriced_calls
    FROM $s.stored_spend;
  `,
];
