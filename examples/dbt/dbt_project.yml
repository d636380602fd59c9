# The part to add to your own dbt_project.yml. The hook runs in each model's transaction, after dbt has renamed the new
# table into place. A view's request carries its definition.
models:
  +post-hook: &enqueue >-
    select duet.enqueue('{{ this.include(database=false) | replace("'", "''") }}', 'dbt {{ invocation_id }}')
seeds:
  +post-hook: *enqueue
snapshots:
  +post-hook: *enqueue
