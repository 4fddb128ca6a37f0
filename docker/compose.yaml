name: tidings

services:
  tidings:
    image: tidings
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - 127.0.0.1:8119:8119
      - 127.0.0.1:1119:1119
    environment:
      TIDINGS_NNTP_PORT: 1119
    volumes:
      - data:/data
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

volumes:
  data:
