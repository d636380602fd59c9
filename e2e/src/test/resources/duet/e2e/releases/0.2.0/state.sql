SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA duet_state;
ALTER SCHEMA duet_state OWNER TO dba;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE duet_state.alert (
    channel text NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL
);
ALTER TABLE duet_state.alert OWNER TO dba;
CREATE TABLE duet_state.archive_size (
    archive text NOT NULL,
    bytes bigint NOT NULL
);
ALTER TABLE duet_state.archive_size OWNER TO dba;
CREATE TABLE duet_state.controller (
    only_row boolean DEFAULT true NOT NULL,
    run text,
    host text,
    pid bigint,
    heartbeat_at timestamp with time zone,
    polled_at timestamp with time zone,
    primary_site text,
    epoch bigint DEFAULT 0 NOT NULL,
    CONSTRAINT controller_only_row_check CHECK (only_row)
);
ALTER TABLE duet_state.controller OWNER TO dba;
CREATE TABLE duet_state.delivered (
    table_name text NOT NULL,
    destination text NOT NULL,
    folder text NOT NULL,
    epoch bigint NOT NULL,
    sequence bigint NOT NULL
);
ALTER TABLE duet_state.delivered OWNER TO dba;
CREATE TABLE duet_state.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
ALTER TABLE duet_state.flyway_schema_history OWNER TO dba;
CREATE TABLE duet_state.need (
    request uuid NOT NULL,
    destination text NOT NULL,
    task bigint NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone DEFAULT (now() + '01:00:00'::interval) NOT NULL
);
ALTER TABLE duet_state.need OWNER TO dba;
CREATE TABLE duet_state.notice (
    subject text NOT NULL,
    message text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE duet_state.notice OWNER TO dba;
CREATE TABLE duet_state.pause (
    stage text NOT NULL,
    destination text NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE duet_state.pause OWNER TO dba;
CREATE TABLE duet_state.reading (
    name text NOT NULL,
    value bigint NOT NULL
);
ALTER TABLE duet_state.reading OWNER TO dba;
CREATE TABLE duet_state.request (
    id uuid NOT NULL,
    tables text[] NOT NULL,
    is_drop boolean NOT NULL,
    run text,
    requested_by text NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    priority integer NOT NULL,
    full_copy boolean NOT NULL,
    epoch bigint NOT NULL,
    redumps integer DEFAULT 0 NOT NULL,
    abandoned text,
    pruned boolean DEFAULT false NOT NULL,
    pool text DEFAULT ''::text NOT NULL,
    head_start interval DEFAULT '00:00:00'::interval NOT NULL
);
ALTER TABLE duet_state.request OWNER TO dba;
CREATE TABLE duet_state.schedule (
    chore text NOT NULL,
    ran_at timestamp with time zone NOT NULL
);
ALTER TABLE duet_state.schedule OWNER TO dba;
CREATE TABLE duet_state.spool (
    site text NOT NULL,
    host text NOT NULL,
    used bigint NOT NULL,
    room bigint NOT NULL
);
ALTER TABLE duet_state.spool OWNER TO dba;
CREATE TABLE duet_state.step (
    id bigint NOT NULL,
    stage text NOT NULL,
    destination text NOT NULL,
    tables text[] NOT NULL,
    version text,
    outcome text NOT NULL,
    message text,
    row_count bigint,
    bytes bigint NOT NULL,
    ready_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE duet_state.step OWNER TO dba;
ALTER TABLE duet_state.step ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME duet_state.step_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE duet_state.task (
    id bigint NOT NULL,
    stage text NOT NULL,
    state text DEFAULT 'WAITING'::text NOT NULL,
    destination text DEFAULT ''::text NOT NULL,
    folder text,
    sequence bigint DEFAULT 0 NOT NULL,
    tables text[] NOT NULL,
    priority integer NOT NULL,
    since timestamp with time zone NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    solo boolean DEFAULT false NOT NULL,
    full_copy boolean DEFAULT false NOT NULL,
    missed text[] DEFAULT '{}'::text[] NOT NULL,
    held_for text,
    attempts integer DEFAULT 0 NOT NULL,
    deferrals integer DEFAULT 0 NOT NULL,
    problem text,
    problem_since timestamp with time zone,
    error text,
    job text,
    not_before timestamp with time zone DEFAULT now() NOT NULL,
    ready_at timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone,
    pool text DEFAULT ''::text NOT NULL,
    released boolean DEFAULT false NOT NULL
);
ALTER TABLE duet_state.task OWNER TO dba;
ALTER TABLE duet_state.task ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME duet_state.task_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE duet_state.total (
    stage text NOT NULL,
    objects bigint NOT NULL,
    bytes bigint NOT NULL
);
ALTER TABLE duet_state.total OWNER TO dba;
CREATE TABLE duet_state.upkeep (
    site text NOT NULL,
    table_name text NOT NULL,
    vacuum boolean NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE duet_state.upkeep OWNER TO dba;
CREATE TABLE duet_state.version (
    folder text NOT NULL,
    epoch bigint NOT NULL,
    sequence bigint NOT NULL,
    site text NOT NULL,
    tables text[] NOT NULL,
    requests uuid[] NOT NULL,
    snapshot_at timestamp with time zone NOT NULL,
    row_count bigint NOT NULL,
    bytes bigint NOT NULL,
    manifest text NOT NULL
);
ALTER TABLE duet_state.version OWNER TO dba;
COPY duet_state.alert (channel, kind, subject) FROM stdin;
\.
COPY duet_state.archive_size (archive, bytes) FROM stdin;
archive	0
\.
COPY duet_state.controller (only_row, run, host, pid, heartbeat_at, polled_at, primary_site, epoch) FROM stdin;
t	\N	controller	29208	2027-01-04 12:14:34.21218+00	2027-01-04 12:14:34.352519+00	main	1
\.
COPY duet_state.delivered (table_name, destination, folder, epoch, sequence) FROM stdin;
public.arrived	reserve	1.1-559713b86004e25e	1	1
public.delivered	reserve	1.2-559713b86004e25e	1	2
public.dumped	reserve	1.3-559713b86004e25e	1	3
public.delivered	archive	1.2-559713b86004e25e	1	2
public.arrived	archive	1.4-3e75df1d090e9f89	1	4
public.dumped	archive	1.5-c7f61ed6a585ac73	1	5
\.
COPY duet_state.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) FROM stdin;
0	\N	<< Flyway Schema Creation >>	SCHEMA	"duet_state"	\N	dba	2027-01-04 12:13:38.7093	0	t
1	1	state	SQL	V1__state.sql	1512940503	dba	2027-01-04 12:13:38.926146	183	t
2	3	archive size	SQL	V3__archive_size.sql	1363670832	dba	2027-01-04 12:13:39.257235	36	t
3	4	policies and alerts	SQL	V4__policies_and_alerts.sql	-52660	dba	2027-01-04 12:13:39.351115	101	t
\.
COPY duet_state.need (request, destination, task, enqueued_at, due_at) FROM stdin;
2dcc83dc-1cc2-1ae4-018c-b03d921fbee5	reserve	12	2027-01-04 12:14:27.333972+00	2027-01-04 13:14:27.333972+00
162ba12f-8d86-7d07-b1a2-082bcd62a034	reserve	15	2027-01-04 12:14:33.415834+00	2027-01-04 13:14:33.415834+00
\.
COPY duet_state.notice (subject, message, since) FROM stdin;
\.
COPY duet_state.pause (stage, destination, since) FROM stdin;
\.
COPY duet_state.reading (name, value) FROM stdin;
unprotected tables	3
skipped bytes	0
\.
COPY duet_state.request (id, tables, is_drop, run, requested_by, enqueued_at, priority, full_copy, epoch, redumps, abandoned, pruned, pool, head_start) FROM stdin;
46318847-7167-462d-b4c8-b399ce1b7048	{public.delivered}	f	duet (unattended)	dba	2027-01-04 12:13:52.963033+00	-10	f	1	0	\N	t		00:00:00
d97a2c84-aeee-4dec-8422-2ec883aa6228	{public.dumped}	f	duet (unattended)	dba	2027-01-04 12:13:52.963033+00	-10	f	1	0	\N	t		00:00:00
fbfe622b-59b8-4069-afba-b570904b05e4	{public.arrived}	f	duet (unattended)	dba	2027-01-04 12:13:52.963033+00	-10	f	1	0	\N	t		00:00:00
2dcc83dc-1cc2-1ae4-018c-b03d921fbee5	{public.arrived}	f	night	dba	2027-01-04 12:14:27.333972+00	0	f	1	0	\N	f		00:00:00
162ba12f-8d86-7d07-b1a2-082bcd62a034	{public.dumped}	f	night	dba	2027-01-04 12:14:33.415834+00	0	f	1	0	\N	f		00:00:00
\.
COPY duet_state.schedule (chore, ran_at) FROM stdin;
sync-schema reserve	2027-01-04 12:14:01.474078+00
schema for archive	2027-01-04 12:14:01.643791+00
reconcile	2027-01-04 12:14:01.736326+00
restore point in archive	2027-01-04 12:14:02.078465+00
\.
COPY duet_state.spool (site, host, used, room) FROM stdin;
reserve	127.0.0.1	759	80707325952
main	127.0.0.1	1516	80707362816
\.
COPY duet_state.step (id, stage, destination, tables, version, outcome, message, row_count, bytes, ready_at, started_at, finished_at) FROM stdin;
1	BACKUP		{public.arrived}	1.1	DONE	\N	3	6	2027-01-04 12:13:55.637502+00	2027-01-04 12:14:01.891109+00	2027-01-04 12:14:03.2786+00
2	BACKUP		{public.delivered}	1.2	DONE	\N	3	6	2027-01-04 12:13:55.637502+00	2027-01-04 12:14:01.892862+00	2027-01-04 12:14:03.278818+00
3	BACKUP		{public.dumped}	1.3	DONE	\N	3	6	2027-01-04 12:13:55.637502+00	2027-01-04 12:14:01.8929+00	2027-01-04 12:14:03.278824+00
4	TRANSPORT	reserve	{public.arrived}	1.1	DONE	\N	3	6	2027-01-04 12:14:03.114223+00	2027-01-04 12:14:03.360653+00	2027-01-04 12:14:08.996476+00
5	TRANSPORT	reserve	{public.delivered}	1.2	DONE	\N	3	6	2027-01-04 12:14:03.114223+00	2027-01-04 12:14:03.360769+00	2027-01-04 12:14:08.996589+00
6	TRANSPORT	reserve	{public.dumped}	1.3	DONE	\N	3	6	2027-01-04 12:14:03.114223+00	2027-01-04 12:14:03.360777+00	2027-01-04 12:14:08.996594+00
7	RESTORE	reserve	{public.arrived}	1.1	DONE	\N	3	6	2027-01-04 12:14:09.007969+00	2027-01-04 12:14:09.080066+00	2027-01-04 12:14:09.849864+00
8	RESTORE	reserve	{public.delivered}	1.2	DONE	\N	3	6	2027-01-04 12:14:09.008024+00	2027-01-04 12:14:09.080653+00	2027-01-04 12:14:09.849898+00
9	RESTORE	reserve	{public.dumped}	1.3	DONE	\N	3	6	2027-01-04 12:14:09.008033+00	2027-01-04 12:14:09.080667+00	2027-01-04 12:14:09.849903+00
10	ARCHIVE	archive	{public.arrived}	1.1	DONE	\N	3	6	2027-01-04 12:14:03.114223+00	2027-01-04 12:14:09.959549+00	2027-01-04 12:14:10.378411+00
11	ARCHIVE	archive	{public.delivered}	1.2	DONE	\N	3	6	2027-01-04 12:14:03.114223+00	2027-01-04 12:14:09.959611+00	2027-01-04 12:14:10.378446+00
12	ARCHIVE	archive	{public.dumped}	1.3	DONE	\N	3	6	2027-01-04 12:14:03.114223+00	2027-01-04 12:14:09.95962+00	2027-01-04 12:14:10.378451+00
13	BACKUP		{public.arrived}	1.4	DONE	\N	4	8	2027-01-04 12:14:27.373548+00	2027-01-04 12:14:27.402277+00	2027-01-04 12:14:27.58563+00
14	TRANSPORT	reserve	{public.arrived}	1.4	DONE	\N	4	8	2027-01-04 12:14:27.561252+00	2027-01-04 12:14:27.625369+00	2027-01-04 12:14:27.78136+00
15	ARCHIVE	archive	{public.arrived}	1.4	DONE	\N	4	8	2027-01-04 12:14:27.561252+00	2027-01-04 12:14:27.829425+00	2027-01-04 12:14:27.916635+00
16	BACKUP		{public.dumped}	1.5	DONE	\N	4	8	2027-01-04 12:14:33.490751+00	2027-01-04 12:14:33.627093+00	2027-01-04 12:14:34.032277+00
17	ARCHIVE	archive	{public.dumped}	1.5	DONE	\N	4	8	2027-01-04 12:14:34.002839+00	2027-01-04 12:14:34.081812+00	2027-01-04 12:14:34.148999+00
\.
COPY duet_state.task (id, stage, state, destination, folder, sequence, tables, priority, since, bytes, solo, full_copy, missed, held_for, attempts, deferrals, problem, problem_since, error, job, not_before, ready_at, started_at, pool, released) FROM stdin;
12	RESTORE	WAITING	reserve	1.4-3e75df1d090e9f89	4	{public.arrived}	0	2027-01-04 12:14:27.333972+00	8	f	f	{}	\N	0	0	\N	\N	\N	\N	2027-01-04 12:14:27.561252+00	2027-01-04 12:14:27.783361+00	2027-01-04 12:14:27.625369+00		f
15	TRANSPORT	WAITING	reserve	1.5-c7f61ed6a585ac73	5	{public.dumped}	0	2027-01-04 12:14:33.415834+00	8	f	f	{}	\N	0	0	\N	\N	\N	\N	2027-01-04 12:14:34.002839+00	2027-01-04 12:14:34.002839+00	\N		f
\.
COPY duet_state.total (stage, objects, bytes) FROM stdin;
RESTORE	3	18
TRANSPORT	4	26
BACKUP	5	34
ARCHIVE	5	34
\.
COPY duet_state.upkeep (site, table_name, vacuum, since) FROM stdin;
\.
COPY duet_state.version (folder, epoch, sequence, site, tables, requests, snapshot_at, row_count, bytes, manifest) FROM stdin;
1.1-559713b86004e25e	1	1	main	{public.arrived}	{fbfe622b-59b8-4069-afba-b570904b05e4}	2027-01-04 12:14:02.19995+00	3	6	{"format":1,"folder":"1.1-559713b86004e25e","source":{"site":"main","snapshot_at":"2027-01-04T12:14:02.199950Z","segments":0,"encoding":"UTF8","data_format":"copy-text"},"requests":["fbfe622b-59b8-4069-afba-b570904b05e4"],"tables":[{"shape":{"relations":[{"name":"public.arrived","kind":"TABLE","structure":{},"columns":[{"name":"id","type":"integer"}],"owner":"dba"}]},"parts":[{"table":"public.arrived","columns":["id"],"fingerprint":"eba13dd4a24253de0db0410e7de65fe902dc914f","slices":[{"segment":-1,"host":"127.0.0.1","chunks":[{"folder":"1.1-559713b86004e25e","file":"0-all-0.zst","rows":3,"raw_bytes":6,"bytes":19,"sha256":"ac88ca11522d8985efe102eb3962ad2c8ab530a9ec3dacf7b989370850d49cc9"}]}]}]}],"drops":[],"views":[],"missed":[]}
1.2-559713b86004e25e	1	2	main	{public.delivered}	{46318847-7167-462d-b4c8-b399ce1b7048}	2027-01-04 12:14:02.19995+00	3	6	{"format":1,"folder":"1.2-559713b86004e25e","source":{"site":"main","snapshot_at":"2027-01-04T12:14:02.199950Z","segments":0,"encoding":"UTF8","data_format":"copy-text"},"requests":["46318847-7167-462d-b4c8-b399ce1b7048"],"tables":[{"shape":{"relations":[{"name":"public.delivered","kind":"TABLE","structure":{},"columns":[{"name":"id","type":"integer"}],"owner":"dba"}]},"parts":[{"table":"public.delivered","columns":["id"],"fingerprint":"ee8a75ea7a2f383cfee914b837fc4a331e802526","slices":[{"segment":-1,"host":"127.0.0.1","chunks":[{"folder":"1.2-559713b86004e25e","file":"1-all-0.zst","rows":3,"raw_bytes":6,"bytes":19,"sha256":"ac88ca11522d8985efe102eb3962ad2c8ab530a9ec3dacf7b989370850d49cc9"}]}]}]}],"drops":[],"views":[],"missed":[]}
1.3-559713b86004e25e	1	3	main	{public.dumped}	{d97a2c84-aeee-4dec-8422-2ec883aa6228}	2027-01-04 12:14:02.19995+00	3	6	{"format":1,"folder":"1.3-559713b86004e25e","source":{"site":"main","snapshot_at":"2027-01-04T12:14:02.199950Z","segments":0,"encoding":"UTF8","data_format":"copy-text"},"requests":["d97a2c84-aeee-4dec-8422-2ec883aa6228"],"tables":[{"shape":{"relations":[{"name":"public.dumped","kind":"TABLE","structure":{},"columns":[{"name":"id","type":"integer"}],"owner":"dba"}]},"parts":[{"table":"public.dumped","columns":["id"],"fingerprint":"36ae2cd61f6839d3dd6b5edda8b3f59d5655db46","slices":[{"segment":-1,"host":"127.0.0.1","chunks":[{"folder":"1.3-559713b86004e25e","file":"2-all-0.zst","rows":3,"raw_bytes":6,"bytes":19,"sha256":"ac88ca11522d8985efe102eb3962ad2c8ab530a9ec3dacf7b989370850d49cc9"}]}]}]}],"drops":[],"views":[],"missed":[]}
1.4-3e75df1d090e9f89	1	4	main	{public.arrived}	{2dcc83dc-1cc2-1ae4-018c-b03d921fbee5}	2027-01-04 12:14:27.462031+00	4	8	{"format":1,"folder":"1.4-3e75df1d090e9f89","source":{"site":"main","snapshot_at":"2027-01-04T12:14:27.462031Z","segments":0,"encoding":"UTF8","data_format":"copy-text"},"requests":["2dcc83dc-1cc2-1ae4-018c-b03d921fbee5"],"tables":[{"shape":{"relations":[{"name":"public.arrived","kind":"TABLE","structure":{},"columns":[{"name":"id","type":"integer"}],"owner":"dba"}]},"parts":[{"table":"public.arrived","columns":["id"],"fingerprint":"eba13dd4a24253de0db0734aa952c250e340e0c9","slices":[{"segment":-1,"host":"127.0.0.1","chunks":[{"folder":"1.4-3e75df1d090e9f89","file":"0-all-0.zst","rows":4,"raw_bytes":8,"bytes":21,"sha256":"af4b9a3e66ccdf8eb114c39d834a9c90cdb3a3c544c87e116e6f5b1352c3fc78"}]}]}]}],"drops":[],"views":[],"missed":[]}
1.5-c7f61ed6a585ac73	1	5	main	{public.dumped}	{162ba12f-8d86-7d07-b1a2-082bcd62a034}	2027-01-04 12:14:33.796799+00	4	8	{"format":1,"folder":"1.5-c7f61ed6a585ac73","source":{"site":"main","snapshot_at":"2027-01-04T12:14:33.796799Z","segments":0,"encoding":"UTF8","data_format":"copy-text"},"requests":["162ba12f-8d86-7d07-b1a2-082bcd62a034"],"tables":[{"shape":{"relations":[{"name":"public.dumped","kind":"TABLE","structure":{},"columns":[{"name":"id","type":"integer"}],"owner":"dba"}]},"parts":[{"table":"public.dumped","columns":["id"],"fingerprint":"36ae2cd61f6839d3dd6ba5f49bf3d8d2d858321b","slices":[{"segment":-1,"host":"127.0.0.1","chunks":[{"folder":"1.5-c7f61ed6a585ac73","file":"0-all-0.zst","rows":4,"raw_bytes":8,"bytes":21,"sha256":"af4b9a3e66ccdf8eb114c39d834a9c90cdb3a3c544c87e116e6f5b1352c3fc78"}]}]}]}],"drops":[],"views":[],"missed":[]}
\.
SELECT pg_catalog.setval('duet_state.step_id_seq', 17, true);
SELECT pg_catalog.setval('duet_state.task_id_seq', 15, true);
ALTER TABLE ONLY duet_state.alert
    ADD CONSTRAINT alert_pkey PRIMARY KEY (channel, kind, subject);
ALTER TABLE ONLY duet_state.archive_size
    ADD CONSTRAINT archive_size_pkey PRIMARY KEY (archive);
ALTER TABLE ONLY duet_state.controller
    ADD CONSTRAINT controller_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY duet_state.delivered
    ADD CONSTRAINT delivered_pkey PRIMARY KEY (table_name, destination);
ALTER TABLE ONLY duet_state.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY duet_state.need
    ADD CONSTRAINT need_pkey PRIMARY KEY (request, destination);
ALTER TABLE ONLY duet_state.notice
    ADD CONSTRAINT notice_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY duet_state.pause
    ADD CONSTRAINT pause_pkey PRIMARY KEY (stage, destination);
ALTER TABLE ONLY duet_state.reading
    ADD CONSTRAINT reading_pkey PRIMARY KEY (name);
ALTER TABLE ONLY duet_state.request
    ADD CONSTRAINT request_pkey PRIMARY KEY (id);
ALTER TABLE ONLY duet_state.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (chore);
ALTER TABLE ONLY duet_state.spool
    ADD CONSTRAINT spool_pkey PRIMARY KEY (site, host);
ALTER TABLE ONLY duet_state.step
    ADD CONSTRAINT step_pkey PRIMARY KEY (id);
ALTER TABLE ONLY duet_state.task
    ADD CONSTRAINT task_pkey PRIMARY KEY (id);
ALTER TABLE ONLY duet_state.total
    ADD CONSTRAINT total_pkey PRIMARY KEY (stage);
ALTER TABLE ONLY duet_state.upkeep
    ADD CONSTRAINT upkeep_pkey PRIMARY KEY (site, table_name);
ALTER TABLE ONLY duet_state.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (folder);
CREATE INDEX delivered_by_folder ON duet_state.delivered USING btree (folder);
CREATE INDEX flyway_schema_history_s_idx ON duet_state.flyway_schema_history USING btree (success);
CREATE INDEX need_by_age ON duet_state.need USING btree (destination, enqueued_at);
CREATE INDEX need_by_due ON duet_state.need USING btree (destination, due_at);
CREATE INDEX need_by_task ON duet_state.need USING btree (task);
CREATE INDEX request_in_queue ON duet_state.request USING btree (enqueued_at) WHERE (NOT pruned);
CREATE INDEX step_by_table ON duet_state.step USING gin (tables);
CREATE INDEX step_done ON duet_state.step USING btree (stage, id) WHERE (outcome = 'DONE'::text);
CREATE INDEX task_by_folder ON duet_state.task USING btree (folder);
CREATE INDEX task_by_table ON duet_state.task USING gin (tables) WITH (fastupdate=off);
CREATE INDEX task_by_tables ON duet_state.task USING hash (tables) WHERE (stage = 'BACKUP'::text);
CREATE INDEX task_next ON duet_state.task USING btree (stage, destination, pool, priority DESC, since, id) WHERE (state = 'WAITING'::text);
CREATE INDEX task_running ON duet_state.task USING btree (job) WHERE (state = 'RUNNING'::text);
