# promtool's cases for the alert rules in docs/operations.md, which TelemetryTest writes beside this file.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: Thirty runs are lost and then settled, while one node cannot count
    interval: 1m
    input_series:
      - {series: 'semel_records_unsettled{job="shop",instance="a"}', values: 0 30 30 30 30 30 30 0}
      - {series: 'semel_records_unsettled{job="shop",instance="b"}', values: 0 30 30 30 30 30 30 0}
      - {series: 'semel_records_unsettled{job="shop",instance="c"}', values: 0 NaN NaN NaN NaN NaN NaN 0}
    alert_rule_test:
      - {eval_time: 2m, alertname: SemelRunsUnsettled}
      - eval_time: 3m
        alertname: SemelRunsUnsettled
        exp_alerts:
          - exp_labels: {job: shop}
            exp_annotations: {summary: Nobody knows what 30 runs did. Open the operators' page.}
      - {eval_time: 6m, alertname: SemelCannotCount, exp_alerts: [exp_labels: {job: shop, instance: c}]}
      - {eval_time: 7m, alertname: SemelRunsUnsettled}
      - {eval_time: 7m, alertname: SemelCannotCount}
  - name: A run is left for a day
    interval: 1m
    input_series:
      - {series: 'semel_records_unsettled_age_seconds{job="shop"}', values: 86370+60x2}
    alert_rule_test:
      - {eval_time: 0m, alertname: SemelRunUnsettledForADay}
      - {eval_time: 1m, alertname: SemelRunUnsettledForADay, exp_alerts: [exp_labels: {job: shop}]}
  - name: Redis comes back without its records
    interval: 1m
    input_series:
      - {series: semel_store_losses_total, values: 0+0x4 1+0x5}
    alert_rule_test:
      - {eval_time: 3m, alertname: SemelStoreLostRecords}
      - {eval_time: 6m, alertname: SemelStoreLostRecords, exp_alerts: [exp_labels: {}]}
  - name: The store fails twice, and the first time makes the counter
    interval: 1m
    input_series:
      - {series: 'semel_requests_total{outcome="run"}', values: 0+9x20}
      - {series: 'semel_requests_total{outcome="store-unavailable"}', values: _ _ 1+0x12 2+0x5}
      - {series: semel_completions_failed_total, values: 0+0x14 1+0x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: SemelRefusesOrRunsUnguarded}
      - {eval_time: 2m, alertname: SemelRefusesOrRunsUnguarded, exp_alerts: [exp_labels: {outcome: store-unavailable}]}
      - {eval_time: 12m, alertname: SemelRefusesOrRunsUnguarded}
      - {eval_time: 16m, alertname: SemelRefusesOrRunsUnguarded, exp_alerts: [exp_labels: {outcome: store-unavailable}]}
      - {eval_time: 12m, alertname: SemelCannotRecord}
      - {eval_time: 16m, alertname: SemelCannotRecord, exp_alerts: [exp_labels: {}]}
