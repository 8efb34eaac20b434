# The host names are those of compose.yaml and of the Kubernetes services.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Every process gives the same totals, so a second target would double them.
  - job_name: runlease-fleet
    metrics_path: /metrics/fleet
    authorization:
      credentials_file: /etc/runlease/metrics-key
    static_configs:
      - targets: ["producer:7420"]

  - job_name: runlease-producer
    authorization:
      credentials_file: /etc/runlease/metrics-key
    dns_sd_configs:
      - { names: [producers], type: A, port: 7420 }

  - job_name: runlease-worker
    dns_sd_configs:
      - { names: [workers], type: A, port: 7421 }
