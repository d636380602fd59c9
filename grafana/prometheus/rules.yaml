# Made by bin/check-dashboards --write.
groups:
  - name: duet
    rules:
      - alert: DuetHeartbeat
        expr: (max(duet_heartbeat) or vector(0)) < 1
        for: 2m
        annotations:
          summary: No controller is running
          description: "Nothing is being copied. See: systemctl status duet"
      - alert: DuetQueue
        expr: (duet_poll_age_seconds) > 120
        for: 2m
        annotations:
          summary: The queue is not being read
          description: "The primary may be down. See: duet status"
      - alert: DuetFailed
        expr: (duet_failed_tables) > 0
        for: 2m
        annotations:
          summary: Tables have failed
          description: "See: duet status, and then duet retry"
      - alert: DuetLag
        expr: (duet_overdue) > 0
        for: 2m
        annotations:
          summary: Lag is over its target
          description: "See: duet status"
      - alert: DuetSpool
        expr: (duet_spool_fullest_ratio) > 0.8
        for: 2m
        annotations:
          summary: A spool is filling
          description: When it is full, dumps stop or a backlog is evicted.
      - alert: DuetPoint
        expr: (duet_restore_point_age_seconds) > 93600
        for: 2m
        annotations:
          summary: The last restore point is over 26 hours old
          description: "See: duet status, and then duet archive point"
      - alert: DuetWatch
        expr: (duet_watch_age_seconds) > 3600
        for: 2m
        annotations:
          summary: Changes are not being looked for
          description: "What nobody enqueues would go unnoticed. See: duet status"
