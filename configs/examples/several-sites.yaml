db: sites.db

# These apply to every source, and to a URL that is given on the command line.
delay: 100ms
max_body_size: 20MB

sources:
  - name: docs
    urls: https://example.com/docs/
    render: never

  - name: shop
    urls:
      - https://shop.example.com/sitemap.xml
      - https://shop.example.com/offers/
    wait_for: "#product"
    click: button.more, [role=tab]
    viewport:
      width: 1440
