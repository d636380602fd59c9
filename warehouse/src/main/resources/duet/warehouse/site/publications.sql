-- On a standby, the statements that make the primary's publications. A promotion runs them.
create table if not exists duet.publications (
    place int not null,
    name text not null,
    statement text not null
);
revoke all on duet.publications from public;

-- A published table without a replica identity refuses UPDATE and DELETE. ALTER TABLE would wait for every open enqueue.
update pg_class set relreplident = 'f' where relnamespace = 'duet'::regnamespace and relkind = 'r' and relreplident = 'd';
