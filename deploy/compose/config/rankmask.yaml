# docs/settings.md has every setting. After a change: docker compose kill -s HUP rankmask
server:
  read_token: {file: /run/secrets/token}

cameras:
  demo: demo://
  # gate: rtsp://192.0.2.10/stream1
