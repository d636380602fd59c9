-- What each archive took when it was last measured.
create table archive_size (
    archive text primary key,
    bytes bigint not null
);
