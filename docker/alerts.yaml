# Sample Prometheus rules. They assume a scrape job named tidings.
groups:
  - name: tidings
    rules:
      - alert: TidingsDown
        expr: up{job="tidings"} == 0
        for: 5m
      - alert: TidingsFull
        expr: tidings_full == 1
        for: 5m
        annotations:
          summary: New articles are being told to try later. Shorten explist, raise the budget or add disk.
      - alert: TidingsFillingUp
        expr: predict_linear(tidings_room_bytes[2d], 7 * 86400) < 0
        for: 1d
        annotations:
          summary: At this rate there is no room in a week.
      - alert: TidingsProblem
        expr: tidings_problems > 0 and tidings_full == 0
        annotations:
          summary: The store has met damage or a failed write. Run tidings status.
      - alert: TidingsClock
        expr: tidings_clock_doubted == 1
        for: 1h
        annotations:
          summary: The clock is in doubt, so scheduled expire waits. Run tidings clock.
      - alert: TidingsBacklog
        expr: tidings_feed_backlog_age_seconds > 86400 and tidings_feed_paused == 0
        annotations:
          summary: "{{ $labels.site }} has articles that have waited over a day."
      - alert: TidingsDropping
        expr: increase(tidings_feed_dropped_articles_total[1d]) > 0
        annotations:
          summary: "Articles left the queue of {{ $labels.site }} unsent."
      - alert: TidingsMailUnsent
        expr: tidings_outbox_failed > 0 or tidings_outbox_age_seconds > 3600
        annotations:
          summary: Mail has failed, or has waited over an hour. Run tidings outbox list.
      - alert: TidingsFilterScriptFailing
        expr: tidings_filter_script_failing == 1
        annotations:
          summary: Articles are being taken unjudged. Run tidings filter script.
      - alert: TidingsExpireOverdue
        expr: >-
          (time() - tidings_last_expire_timestamp_seconds > 2 * 86400 or tidings_last_expire_failed == 1)
          unless on (job, instance) tidings_object_store_role{role="site"} == 0
        for: 1d
      - alert: TidingsBackupFailing
        expr: tidings_last_backup_failed == 1
        for: 1h
      - alert: TidingsObjectStoreBehind
        expr: tidings_object_store_lag_seconds > 60 or tidings_object_store_failing == 1
        for: 2m
        annotations:
          summary: The copy in the bucket, or a standby, is behind or failing. Run tidings status.
      - alert: TidingsReservedNumbersLow
        expr: tidings_object_store_numbers_left < 10000 and tidings_object_store_lag_seconds > 30
        annotations:
          summary: A group will soon take no articles, unless the bucket can be reached again.
      - alert: TidingsReplaced
        expr: tidings_object_store_role{role="replaced"} == 1
        annotations:
          summary: Another machine has taken this site over. Run tidings export --only-here, and stop this server.
      - alert: TidingsNeighbourSilent
        expr: time() - (tidings_peer_last_received_timestamp_seconds > 0) > 86400
        annotations:
          summary: "{{ $labels.site }} has offered nothing for a day."
      - alert: TidingsWarning
        expr: tidings_warnings{about=~"certificate|backup|alerts"} > 0
        for: 1h
        annotations:
          summary: "There is a warning about {{ $labels.about }}. Run tidings doctor."
      - alert: TidingsSlowSyncs
        expr: rate(tidings_sync_seconds_total[10m]) / rate(tidings_syncs_total[10m]) > 0.1
        for: 30m
        annotations:
          summary: A sync takes over 100 ms, and every receipt waits for one.
