a:
  hash_tag: "{}"
  servers: [/run/m:1, "::1:2:3 n"]
b:
  distribution: modula
  servers:
  - h:1:1
