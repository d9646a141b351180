# One broker, one node, and their monitoring. Every port is published on loopback only.
name: ripplerank

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_RETENTION_MS: -1
      # With no second copy, only the disk keeps a message through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]

  ripplerank:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    depends_on: [kafka]
    environment:
      RIPPLERANK_KAFKA: kafka:19092
      RIPPLERANK_READ_TOKEN: ${RIPPLERANK_READ_TOKEN:?set it to a long random string}
      RIPPLERANK_WRITE_TOKEN: ${RIPPLERANK_WRITE_TOKEN:?set it to another long random string}
    ports: ["127.0.0.1:8714:8714"]
    volumes: ["ripplerank:/var/lib/ripplerank"]
    init: true
    read_only: true
    tmpfs: [/tmp]
    # A start on a full disk serves lookups from shared memory. Only what is used takes memory.
    shm_size: 8g
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # A clean stop saves the view, which lets the next start answer lookups at once.
    stop_grace_period: 2m

  prometheus:
    image: prom/prometheus:v3.16.0
    restart: unless-stopped
    secrets: [read_token]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:13.2.3
    restart: unless-stopped
    depends_on: [prometheus]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it to a password for the admin user}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/ripplerank.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/ripplerank.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/ripplerank.json:ro
      - grafana:/var/lib/grafana

secrets:
  read_token:
    environment: RIPPLERANK_READ_TOKEN

volumes:
  kafka:
  ripplerank:
  prometheus:
  grafana:
