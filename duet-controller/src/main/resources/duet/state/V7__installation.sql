-- The installation that this state belongs to, as JSON.
alter table controller add installation text;

-- Loads now list their tables in the site itself. Nothing adds to this, and the controller empties it into the sites.
alter table upkeep rename to old_upkeep;
