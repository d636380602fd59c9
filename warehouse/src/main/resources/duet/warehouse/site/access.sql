create trigger admit before insert on duet.queue for each row execute procedure duet.admit();

-- Default privileges may have given away more.
revoke all on all tables in schema duet from public;
revoke all on function duet.prune(uuid[]), duet.compact() from public;
grant usage on schema duet to public;
grant execute on function duet.storage_of(oid), duet.check_form(duet.queue), duet.check_table(duet.queue, oid),
    duet.request(text[], text, text, int, boolean),
    duet.enqueue(text, text), duet.enqueue_group(text[], text), duet.enqueue_drop(text, text) to public;
grant insert on duet.queue to public;
grant select on duet.site, duet.freshness, duet.last_run to public;
