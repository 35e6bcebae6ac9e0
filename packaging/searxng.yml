use_default_settings: true
server:
  # The limiter allows an API client only a few searches an hour.
  limiter: false
search:
  formats: [html, json]
