-- The installation that this state belongs to, as JSON.
alter table controller add installation text;
