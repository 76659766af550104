# One site on the default settings. Save this as rendex.yaml, and run: rendex crawl
sources:
  - urls: https://example.com
