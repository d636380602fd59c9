-- The versions on their way to the same destination whose chunks this one needs.
alter table task add builds_on text[] not null default '{}';

-- What a dump has seen of a large heap, for the next one to compare it with.
create table baseline (
    part text not null,
    fingerprint text not null,
    kept_at timestamptz not null,
    content text not null,
    primary key (part, fingerprint)
);
alter table baseline alter content set storage external;
