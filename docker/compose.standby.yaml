# A site, a standby and the S3 store that they share. docs/deploying.md says how to start it.
name: tidings-standby

x-keys: &keys
  AWS_ACCESS_KEY_ID: ${STORE_ACCESS_KEY:?choose a name for the store's key}
  AWS_SECRET_ACCESS_KEY: ${STORE_SECRET_KEY:?choose a long secret for the store's key}

x-settings: &settings
  <<: *keys
  TIDINGS_OBJECT_STORE: s3://news/site
  TIDINGS_OBJECT_STORE_ENDPOINT: http://store:8333
  TIDINGS_NNTP_PORT: 1119

x-container: &container
  read_only: true
  tmpfs:
    - /tmp
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
  restart: unless-stopped
  stop_grace_period: 30s
  logging:
    options:
      max-size: 10m
      max-file: "5"

# The image has its own health check.
x-tidings: &tidings
  <<: *container
  pull_policy: build
  build:
    context: ..
    dockerfile: docker/Dockerfile
  # A new site cannot start without its bucket. A standby does not depend on the site, which it must outlive.
  depends_on:
    store:
      condition: service_healthy

services:
  site:
    <<: *tidings
    ports:
      - 127.0.0.1:8119:8119
      - 127.0.0.1:1119:1119
    environment: *settings
    volumes:
      - site:/data

  standby:
    <<: *tidings
    ports:
      - 127.0.0.1:8120:8119
      - 127.0.0.1:1120:1119
    environment:
      <<: *settings
      TIDINGS_STANDBY: "on"
    volumes:
      - standby:/data

  store:
    <<: *container
    image: docker.io/chrislusf/seaweedfs:4.18
    # Only S3 asks for a key, so the other parts of SeaweedFS stay on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment: *keys
    volumes:
      - store:/data
    # The image starts as root, gives /data to its own user, and becomes that user.
    cap_add:
      - CHOWN
      - SETGID
      - SETUID
    # This makes the bucket if it is missing, and passes once an object can be written there.
    healthcheck:
      test:
        - CMD-SHELL
        - |
          s3() {
            echo "user = $$AWS_ACCESS_KEY_ID:$$AWS_SECRET_ACCESS_KEY" |
              curl -fsS -m 5 -o /dev/null -K - --aws-sigv4 aws:amz:us-east-1:s3 -H x-amz-content-sha256:UNSIGNED-PAYLOAD "$$@"
          }
          bucket=http://127.0.0.1:8333/news
          { s3 -I $$bucket || s3 -X PUT $$bucket; } && s3 -X PUT -d ok $$bucket/health
      interval: 10s
      timeout: 20s
      start_period: 120s

volumes:
  site:
  standby:
  store:
