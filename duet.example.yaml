# Duet's configuration. Keys that are commented out show their default, or an example where there is none.
# Relative paths start at this file's folder. Sizes take kB, MB, GB or TB; durations take ms, s, m, h or d.

# A PostgreSQL database of Duet's own, for work in progress and history. Losing it costs history and nothing else.
state_database:
  host: localhost
  #port: 5432
  name: duet
  user: duet
  # Or password_env, the name of an environment variable. With neither, ~/.pgpass is used.
  password_file: /etc/duet/state.password

# One key opens every database host and jump host. It never leaves the controller.
ssh:
  # Without a key file the ssh-agent is used. A locked key takes passphrase_file or passphrase_env.
  key_file: /etc/duet/id_ed25519
  # Default: ~/.ssh/known_hosts. Hosts that are not in it are refused.
  known_hosts: /etc/duet/known_hosts

# The databases to protect, or all. Default: the one that the sites name.
#databases: [warehouse, risk]

sites:
  main:
    # A superuser on the coordinator. Also takes sslrootcert, sslcert and sslkey, as files.
    database:
      # Or a list, with a standby coordinator or replicas. Each may end in :port.
      host: cdw.main.example.com
      name: warehouse
      user: gpadmin
      password_file: /etc/duet/warehouse.password
      #sslmode: prefer
    # The user that the database runs as.
    ssh_user: gpadmin
    #ssh_port: 22
    # The way into this site from another, outermost first. Each also takes port and user.
    jump_hosts:
      - host: jump.main.example.com
    # Whether the controller's own SSH and database sessions must take that way too.
    #controller_uses_jump_hosts: false
    # Where to connect for a host whose name in gp_segment_configuration cannot be reached.
    #hosts: {sdw1: 10.0.1.11}
    # Java 17 or later, on every host.
    #java: java
    # The folder of pg_dump on the coordinator. Default: on the path.
    #bin: /usr/local/greenplum-db/bin
    # A preinstalled agent. Default: the controller uploads it into the spool.
    #agent_jar: /opt/duet/duet-agent.jar
    # Holds compressed rows until they are delivered. The path, quota and floor apply to each host.
    spool:
      path: /data/duet
      quota: 1TB
      #min_free: 10GB
    # The most that this site is sent. Default: no cap.
    #bandwidth: 100MB/s
    # Whether new sessions are read-only while it is a standby.
    #read_only: true
    # The tables that this site takes while it is a standby. Default: all.
    #tables: {include: ['mart.*'], exclude: []}
  reserve:
    database:
      host: cdw.reserve.example.com
      name: warehouse
      user: gpadmin
      password_file: /etc/duet/warehouse.password
    ssh_user: gpadmin
    jump_hosts:
      - host: jump.reserve.example.com
    spool:
      path: /data/duet

# The site that `duet init` makes the primary. After that the sites themselves know their roles.
first_primary: main

# Each archive gets every version. See docs/archive.md for the other kinds of store, retention and encryption.
archives:
  vault:
    # Mounted at this path on every host of every site, and on the controller.
    directory: /mnt/duet-archive
    # With rows, no table is sent as its files, and zstd and psql can restore all. See docs/files.md.
    #format: auto
    # Instead of a directory, S3 with each host's own credentials, such as its instance role:
    #   s3: {url: s3://backups/duet, region: eu-central-1, credentials: sdk}
    # Or HDFS with Kerberos. Only the controller needs the keytab.
    #   hdfs:
    #     namenodes: ["https://nn1.example.com:9871", "https://nn2.example.com:9871"]
    #     path: /backups/duet
    #     kerberos: {principal: duet@EXAMPLE.COM, keytab_file: /etc/duet/duet.keytab}

# See docs/failover.md. A hook is a program and its arguments.
failover:
  #apply_for: 1m
  #sequence_margin: 1000000
  #fence_hook: [/bin/true]
  #promoted_hook: [/bin/true]
  #hook_timeout: 30s

# The size of each stage's pool.
threads:
  backup: 4
  transport: 4
  restore: 4
  archive: 4

# Leave this out to send no metrics.
graphite:
  host: graphite.example.com
  #port: 2003
  #prefix: duet
  #interval: 10s

# See docs/monitoring.md, also for the other keys of alerts.
#alerts: {mail: {host: smtp.example.com, from: duet@example.com, to: [oncall@example.com]}, settle: 30s, spacing: 5m}
#prometheus: {address: 127.0.0.1, port: 9187}

# See docs/policies.md.
#lag_target: 1h
#ageing: 5m
#pools: {urgent: 2}
#policies: [{tables: ['mart.*'], priority: 10, pool: urgent}]

# What reconcile, verify and `enqueue --all` look at. * is any text and ? any character. Default: all.
#tables: {include: ['*.*'], exclude: ['staging.*', '*.tmp_*']}

# A smaller table or leaf goes as one slice through the coordinator, not on all segments.
#small_table: 8MB

# The delay doubles with each attempt. Waiting for a lock, a host or room uses up no attempts.
retries:
  #attempts: 8
  #first_delay: 1s
  #longest_delay: 5m

timeouts:
  # One attempt at one stage.
  #job: 12h
  # An agent, a controller or a link that sends nothing is given up.
  #silence: 20s
  # A table that was emptied after its request waits this long for the job that refills it.
  #rebuild: 5m
  # A host that has left the cluster is waited for this long before what it spooled is dumped again.
  #host_grace: 10m
  # Standby sessions that keep a table from loading for this long are ended.
  #reader_grace: never

schedule:
  #poll: 100ms
  #sync_schema: 1h
  # Carries roles, owners, grants and policies, and looks for drops and renames.
  #sync_access: 20s
  #reconcile: 1d
  # Counts unprotected tables and judges deadlines.
  #coverage: 1m
  # Looks for changed tables, and copies those that nobody enqueues. See docs/risk.md.
  #watch: 45s
  # Proves each table unchanged, within this share of the time.
  #sweep: 6h
  #sweep_budget: 1%
  # Compares every row in both sites.
  #verify: never
  #verify_budget: 10%

# What the primary drops or renames without a request.
drops:
  # How long the name must stay vacant before a standby follows. Make it longer than ETL takes to build a table anew.
  #after: 1h
  # How long a dropped table stays where only superusers can read it. It goes only if an archive has its last version.
  #keep_for: 7d
