# docs/install.md says how to use this. Only Lazaret is published, and only on 127.0.0.1.
name: lazaret

services:
  lazaret:
    build:
      context: ..
      dockerfile: packaging/Dockerfile
    ports: ["127.0.0.1:8470:8470"]
    env_file:
      - path: lazaret.env
        required: false
    volumes: ["data:/var/lib/lazaret"]
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped
    stop_grace_period: 30s

  ollama:
    profiles: [ollama]
    image: ollama/ollama
    volumes: ["models:/root/.ollama"]
    restart: unless-stopped

  searxng:
    profiles: [searxng]
    image: searxng/searxng
    environment: [SEARXNG_SECRET]
    volumes: ["./searxng.yml:/etc/searxng/settings.yml:ro"]
    restart: unless-stopped

volumes:
  data:
  models:
