# A wiki on a private network, whose pages call an API on a second host.
sources:
  - name: wiki
    urls: https://wiki.corp.example
    delay: 20ms
    # For names that this machine's DNS does not know.
    resolve:
      wiki.corp.example: 10.0.0.5
      api.corp.example: 10.0.0.6
    # For certificates from a private CA:
    # ca_file: corp-ca.pem
