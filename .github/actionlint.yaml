# Labels that GitHub hosts, and that actionlint does not know yet.
self-hosted-runner:
  labels: [ubuntu-26.04, ubuntu-26.04-arm]
