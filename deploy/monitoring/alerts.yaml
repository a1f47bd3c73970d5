# Made by `npm run generate`. Do not edit.
groups:
  - name: moorage
    rules:
      - alert: MoorageDown
        expr: absent(moorage_build_info)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of Moorage can be scraped.
      - alert: MoorageHasNoLeader
        expr: max by (namespace, job) (moorage_leader) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica holds the Lease, so nothing is reconciled.
      - alert: MoorageRefusesToAct
        expr: max by (namespace, job) (moorage_objections) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: ORC or CAPO is running, or the CRDs are not those of this release. /readyz and the log say which.
      - alert: MoorageBacklog
        expr: max by (namespace, job) (moorage_backlog) > 500
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} reconciles are waiting for their turn."
      - alert: MoorageObjectsFailed
        expr: sum by (namespace, job, kind) (moorage_objects{state="failed"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} objects of kind {{ $labels.kind }} have failed. `moorage why` names the cause."
      - alert: MoorageDeletionsStuck
        expr: sum by (namespace, job, kind) (moorage_objects{state="deleting"}) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Objects of kind {{ $labels.kind }} have been waiting for deletion for an hour.
      - alert: MoorageCloudErrors
        expr: sum by (namespace, job, service) (rate(moorage_openstack_requests_total{code=~"0|429|5.."}[10m])) / sum by (namespace, job, service) (rate(moorage_openstack_requests_total[10m])) > 0.2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: More than a fifth of the requests to the {{ $labels.service }} service fail or go unanswered.
