# The queries assume graphite.prefix: duet. Only the first rule fires for want of data, so that it is one alert.
# Graphite ignores each expr, from which Prometheus's rules are made.
apiVersion: 1
groups:
  - orgId: 1
    name: duet
    folder: Duet
    interval: 1m
    rules:
      - uid: duet-heartbeat
        title: No controller is running
        annotations: {summary: 'Nothing is being copied. See: systemctl status duet'}
        condition: fires
        for: 2m
        noDataState: Alerting
        execErrState: Alerting
        data:
          - {refId: A, datasourceUid: duet-graphite, relativeTimeRange: {from: 120, to: 0}, model: {target: 'transformNull(keepLastValue(duet.heartbeat, 6), 0)', expr: 'max(duet_heartbeat) or vector(0)'}}
          - {refId: last, datasourceUid: __expr__, model: {type: reduce, expression: A, reducer: last, settings: {mode: dropNN}}}
          - {refId: fires, datasourceUid: __expr__, model: {type: threshold, expression: last, conditions: [{evaluator: {type: lt, params: [1]}}]}}
      - uid: duet-queue
        title: The queue is not being read
        annotations: {summary: 'The primary may be down. See: duet status'}
        condition: fires
        for: 2m
        noDataState: OK
        execErrState: OK
        data:
          - {refId: A, datasourceUid: duet-graphite, relativeTimeRange: {from: 120, to: 0}, model: {target: 'duet.poll_age_seconds', expr: 'duet_poll_age_seconds'}}
          - {refId: last, datasourceUid: __expr__, model: {type: reduce, expression: A, reducer: last, settings: {mode: dropNN}}}
          - {refId: fires, datasourceUid: __expr__, model: {type: threshold, expression: last, conditions: [{evaluator: {type: gt, params: [120]}}]}}
      - uid: duet-failed
        title: Tables have failed
        annotations: {summary: 'See: duet status, and then duet retry'}
        condition: fires
        for: 2m
        noDataState: OK
        execErrState: OK
        data:
          - {refId: A, datasourceUid: duet-graphite, relativeTimeRange: {from: 120, to: 0}, model: {target: 'duet.failed_tables', expr: 'duet_failed_tables'}}
          - {refId: last, datasourceUid: __expr__, model: {type: reduce, expression: A, reducer: last, settings: {mode: dropNN}}}
          - {refId: fires, datasourceUid: __expr__, model: {type: threshold, expression: last, conditions: [{evaluator: {type: gt, params: [0]}}]}}
      - uid: duet-lag
        title: Lag is over its target
        annotations: {summary: 'See: duet status'}
        condition: fires
        for: 2m
        noDataState: OK
        execErrState: OK
        data:
          - {refId: A, datasourceUid: duet-graphite, relativeTimeRange: {from: 120, to: 0}, model: {target: 'aliasByNode(duet.overdue.*, -1)', expr: 'duet_overdue'}}
          - {refId: last, datasourceUid: __expr__, model: {type: reduce, expression: A, reducer: last, settings: {mode: dropNN}}}
          - {refId: fires, datasourceUid: __expr__, model: {type: threshold, expression: last, conditions: [{evaluator: {type: gt, params: [0]}}]}}
      - uid: duet-spool
        title: A spool is filling
        annotations: {summary: 'When it is full, dumps stop or a backlog is evicted.'}
        condition: fires
        for: 2m
        noDataState: OK
        execErrState: OK
        data:
          - {refId: A, datasourceUid: duet-graphite, relativeTimeRange: {from: 120, to: 0}, model: {target: 'aliasByNode(duet.spool.*.fullest_ratio, -2)', expr: 'duet_spool_fullest_ratio'}}
          - {refId: last, datasourceUid: __expr__, model: {type: reduce, expression: A, reducer: last, settings: {mode: dropNN}}}
          - {refId: fires, datasourceUid: __expr__, model: {type: threshold, expression: last, conditions: [{evaluator: {type: gt, params: [0.8]}}]}}
      - uid: duet-point
        title: The last restore point is over 26 hours old
        annotations: {summary: 'See: duet status, and then duet archive point'}
        condition: fires
        for: 2m
        noDataState: OK
        execErrState: OK
        data:
          - {refId: A, datasourceUid: duet-graphite, relativeTimeRange: {from: 120, to: 0}, model: {target: 'aliasByNode(duet.restore_point_age_seconds.*, -1)', expr: 'duet_restore_point_age_seconds'}}
          - {refId: last, datasourceUid: __expr__, model: {type: reduce, expression: A, reducer: last, settings: {mode: dropNN}}}
          - {refId: fires, datasourceUid: __expr__, model: {type: threshold, expression: last, conditions: [{evaluator: {type: gt, params: [93600]}}]}}
      - uid: duet-watch
        title: Changes are not being looked for
        annotations: {summary: 'What nobody enqueues would go unnoticed. See: duet status'}
        condition: fires
        for: 2m
        noDataState: OK
        execErrState: OK
        data:
          - {refId: A, datasourceUid: duet-graphite, relativeTimeRange: {from: 120, to: 0}, model: {target: 'duet.watch_age_seconds', expr: 'duet_watch_age_seconds'}}
          - {refId: last, datasourceUid: __expr__, model: {type: reduce, expression: A, reducer: last, settings: {mode: dropNN}}}
          - {refId: fires, datasourceUid: __expr__, model: {type: threshold, expression: last, conditions: [{evaluator: {type: gt, params: [3600]}}]}}
