# Two replicas behind HAProxy, on PostgreSQL, with Prometheus and Grafana. docs/operating.md has the commands.
name: fovea

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-replica: &replica
  <<: *confined
  image: ${FOVEA_IMAGE:-localhost/fovea}
  environment:
    # Without TLS, since the network `database` has no way in or out. Drop sslmode for a database elsewhere.
    FOVEA_DATABASE: postgresql://fovea@postgres/fovea?sslmode=disable
    FOVEA_DATABASE_PASSWORD_FILE: /run/secrets/database_password
    FOVEA_TLS_CERT: /run/secrets/tls.crt
    FOVEA_TLS_KEY: /run/secrets/tls.key
    FOVEA_TOKENS: /run/secrets/access/tokens
  secrets: [database_password, tls.crt, tls.key]
  # A folder, since a container never sees a file that is renamed over a mounted one.
  volumes:
    - {type: bind, source: ./secrets/access, target: /run/secrets/access, read_only: true}
  networks: [service, database]
  depends_on: [postgres]
  stop_grace_period: 20s
  cpus: ${FOVEA_CPUS:-2}
  mem_limit: 4g

services:
  fovea-1: *replica
  fovea-2: *replica

  haproxy:
    <<: *confined
    image: docker.io/library/haproxy:3.2
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    secrets: [ca.crt, tls.crt, tls.key]
    networks: [outside, service]
    ports: ["${FOVEA_ADDRESS:-127.0.0.1}:50051:8443"]

  postgres:
    <<: *confined
    image: docker.io/library/postgres:15
    user: postgres
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/database_admin_password
      POSTGRES_INITDB_ARGS: --data-checksums --auth-host=scram-sha-256
    secrets: [database_admin_password, database_password]
    volumes:
      - models:/var/lib/postgresql/data
      - ./database.sql:/docker-entrypoint-initdb.d/database.sql:ro
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 10s

  prometheus:
    <<: *confined
    image: quay.io/prometheus/prometheus:v3.5.0
    volumes:
      - metrics:/prometheus
      - ../prometheus:/etc/prometheus:ro
    networks: [service]

  grafana:
    <<: *confined
    image: docker.io/grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana_password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fovea.json
    secrets: [grafana_password]
    volumes:
      - grafana:/var/lib/grafana
      - ../grafana/dashboard.json:/etc/grafana/dashboards/fovea.json:ro
      - ../grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/fovea.yaml:ro
      - ../grafana/datasource.yaml:/etc/grafana/provisioning/datasources/fovea.yaml:ro
    tmpfs: [/tmp]
    networks: [outside, service]
    ports: ["127.0.0.1:3000:3000"]

# Metrics and the database's traffic are not encrypted, so they stay on networks with no way in or out.
networks:
  outside:
  service: {internal: true}
  database: {internal: true}

volumes:
  models:
  metrics:
  grafana:

secrets:
  ca.crt: {file: secrets/ca.crt}
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}
  database_password: {file: secrets/database_password}
  database_admin_password: {file: secrets/database_admin_password}
  grafana_password: {file: secrets/grafana_password}
