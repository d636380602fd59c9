-- What kind of notice it is, and the site, archive or the like that it is about. The subject is only shown.
alter table notice
    add kind text not null default 'OTHER',
    add about text not null default '',
    add item text not null default '';

update notice set kind = k.kind, about = substr(subject, length(k.lead) + 1)
from (values
    ('SITE', 'site '), ('FORMER_PRIMARY', 'former primary '), ('SEGMENTS', 'segments of '), ('SPOOL', 'spool of '),
    ('ARCHIVE', 'archive '), ('WATCH', 'watch of '), ('POINT', 'restore point in '), ('DROPS', 'drops on '),
    ('REQUEST', 'request '), ('UNAPPLIED_SCHEMA', 'sync-schema '), ('INCOMPLETE_POINT', 'backup in '),
    ('PRIMARY', 'primary'), ('QUEUE', 'queue'), ('RECOVERY', 'recovery'), ('DISPATCHER', 'dispatcher'),
    ('ONLY_ON_STANDBY', 'only on a standby')) k (kind, lead)
where starts_with(subject, k.lead);

update notice set kind = 'DEADLINE', about = substring(subject from '.* on (.*)'), item = coalesce(substring(subject from '^deadline \S+ (.*) on '), '')
where subject like 'deadline % on %';

update notice set kind = 'LOAD', about = split_part(subject, ' ', 4) where subject like 'load %';
update notice set kind = 'MISSING_LINK', item = split_part(message, ': ', 1)
where kind = 'LOAD' and message like '% is left out for now: %';

-- What the alerts of one deadline have in common from day to day.
alter table alert add series text not null default '';
update alert set series = substr(subject, strpos(subject, ' ') + 1) where kind = 'DEADLINE';

-- The sites that were the primary and have not rejoined.
create table former_primary (
    site text primary key
);
insert into former_primary select about from notice where kind = 'FORMER_PRIMARY';

-- The time by which work is scheduled. It is the database's, so that all hosts agree, unless the session was given a clock.
create function state_now() returns timestamptz stable language sql as
    $$select coalesce(nullif(current_setting('duet.now', true), '')::timestamptz, statement_timestamp())$$;
alter table task alter not_before set default state_now(), alter ready_at set default state_now();
alter table step alter finished_at set default state_now();
alter table notice alter since set default state_now();
alter table pause alter since set default state_now();
alter table upkeep alter since set default state_now();

-- How often a process died while the task ran in its present stage.
alter table task add deaths int not null default 0;

-- The leader's process, and an earlier one that died and whose jobs have not been accounted for.
alter table controller
    add process text,
    add died text;
