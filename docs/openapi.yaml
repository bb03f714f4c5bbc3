openapi: 3.1.0
info:
  title: rondo
  version: 0.1.0
  description: |
    The HTTP API of `rondo serve`; docs/serve.md explains how to run it.

    An unknown or repeated query parameter is refused. So is an unknown field in a body. HEAD
    works wherever GET does. Every failure is an `Error`.
servers:
  - url: http://127.0.0.1:7420
security:
  - {}
  - token: []

paths:
  /v1/rings/{ring}/assign:
    parameters:
      - $ref: '#/components/parameters/ring'
      - {name: replicas, in: query, description: 'The primary included. At most 64 in a batch.',
         schema: {type: integer, minimum: 1, maximum: 65535, default: 3}}
      - {name: min_free_ram_mb, in: query, schema: {type: integer, minimum: 0},
         description: "Used in place of the ring's own minimum, without hysteresis."}
      - {name: pin, in: query, schema: {type: string},
         description: The identity or address of the node that holds the key's state now.}
      - {name: reasons, in: query, schema: {type: boolean, default: false},
         description: Say why each node was taken or skipped.}
    get:
      summary: Give a key its primary and backups
      parameters:
        - {name: key, in: query, required: true, schema: {type: string},
           description: 'Any bytes, percent-encoded. `+` is a space.'}
      responses:
        '200':
          description: The primary comes first.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: '#/components/schemas/Assignment'
                  - $ref: '#/components/schemas/Explanation'
        default: {$ref: '#/components/responses/Error'}
    post:
      summary: Assign many keys from one state of the ring
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [keys]
              additionalProperties: false
              properties:
                keys: {type: array, items: {type: string}}
            example: {keys: [alice, bob]}
          text/plain:
            schema: {type: string, description: A key on each line. This is the faster form.}
      responses:
        '200':
          description: A list for each key, in the order given.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Batch'}
        default: {$ref: '#/components/responses/Error'}

  /v1/rings/{ring}/reports:
    parameters:
      - $ref: '#/components/parameters/ring'
    post:
      summary: Tell this instance of free RAM, failures or load
      description: If any report is refused, none is taken.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: '#/components/schemas/Report'
                - {type: array, items: {$ref: '#/components/schemas/Report'}}
            example: {node: a, free_ram_mb: 512, failed: true, in_flight: 7}
      responses:
        '204': {description: Taken.}
        default: {$ref: '#/components/responses/Error'}

  /v1/rings/{ring}/health:
    parameters:
      - $ref: '#/components/parameters/ring'
    get:
      summary: What this instance knows of each node
      responses:
        '200':
          description: The nodes in the ring's order.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ring, fingerprint, nodes]
                properties:
                  ring: {type: string}
                  fingerprint: {$ref: '#/components/schemas/Digest'}
                  nodes: {type: array, items: {$ref: '#/components/schemas/NodeHealth'}}
        default: {$ref: '#/components/responses/Error'}

  /v1/rings:
    get:
      summary: List the rings that this instance serves
      responses:
        '200':
          description: In order of name.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [rings, read_only]
                properties:
                  rings: {type: array, items: {$ref: '#/components/schemas/Listed'}}
                  read_only: {type: boolean}
        default: {$ref: '#/components/responses/Error'}
    post:
      summary: Create a ring
      parameters:
        - $ref: '#/components/parameters/dry_run'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [ring]
              additionalProperties: false
              properties:
                ring: {type: string}
                scheme: {type: string, default: rondo}
                options: {$ref: '#/components/schemas/Values'}
                settings: {$ref: '#/components/schemas/Values'}
                nodes: {type: array, items: {$ref: '#/components/schemas/NodeFields'}}
            example:
              ring: sessions
              options: {slots: 4096}
              settings: {min-free-ram: 256}
              nodes: [{address: '10.0.0.1:11211'}, {address: '10.0.0.2:11211', weight: 2}]
      responses:
        '200': {$ref: '#/components/responses/Outcome'}
        default: {$ref: '#/components/responses/Error'}

  /v1/rings/{ring}:
    parameters:
      - $ref: '#/components/parameters/ring'
    get:
      summary: Show a ring
      responses:
        '200':
          description: The ring as this instance serves it.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Ring'}
        default: {$ref: '#/components/responses/Error'}
    patch:
      summary: Make many changes as one
      parameters: &edit
        - $ref: '#/components/parameters/dry_run'
        - $ref: '#/components/parameters/If-Match'
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: array, items: {$ref: '#/components/schemas/Change'}}
            example:
              - add: {address: '10.0.0.9:11211'}
              - {set: a, to: {state: draining}}
              - {setting: min-free-ram, to: 512}
      responses: &outcome
        '200': {$ref: '#/components/responses/Outcome'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      summary: Remove a ring, keeping it in an automatic stash
      parameters: *edit
      responses: *outcome

  /v1/rings/{ring}/nodes:
    parameters:
      - $ref: '#/components/parameters/ring'
    get:
      summary: List a ring's nodes
      responses:
        '200':
          description: In the ring's order.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [nodes]
                properties:
                  nodes: {type: array, items: {$ref: '#/components/schemas/Node'}}
        default: {$ref: '#/components/responses/Error'}
    post:
      summary: Add a node
      parameters: *edit
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/NodeFields'}
            example: {address: '10.0.0.9:11211', name: canary, share: 0.05}
      responses: *outcome
    delete:
      summary: Remove every node, keeping the ring in an automatic stash
      parameters: *edit
      responses: *outcome

  /v1/rings/{ring}/nodes/{node}:
    parameters:
      - $ref: '#/components/parameters/ring'
      - {name: node, in: path, required: true, schema: {type: string},
         description: 'Its identity or address, percent-encoded.'}
    get:
      summary: Show a node
      responses:
        '200':
          description: The node.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Node'}
        default: {$ref: '#/components/responses/Error'}
    patch:
      summary: Set some of a node's fields
      parameters: *edit
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/NodeFields'}
            example: {weight: 2, zone: east}
      responses: *outcome
    delete:
      summary: Remove a node
      parameters: *edit
      responses: *outcome

  /v1/rings/{ring}/stashes:
    parameters:
      - $ref: '#/components/parameters/ring'
    get:
      summary: List a ring's stashes, which outlive it
      responses:
        '200':
          description: Oldest first.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [stashes]
                properties:
                  stashes: {type: array, items: {$ref: '#/components/schemas/Listed'}}
        default: {$ref: '#/components/responses/Error'}
    delete:
      summary: Remove all of a ring's stashes
      parameters:
        - $ref: '#/components/parameters/dry_run'
      responses: &removed
        '200':
          description: The names of the stashes.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [removed, dry_run]
                properties:
                  removed: {type: array, items: {type: string}}
                  dry_run: {type: boolean}
        default: {$ref: '#/components/responses/Error'}

  /v1/rings/{ring}/stashes/{stash}:
    parameters:
      - $ref: '#/components/parameters/ring'
      - $ref: '#/components/parameters/stash'
    get:
      summary: Show a stash
      responses:
        '200':
          description: The ring that it holds.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Ring'}
        default: {$ref: '#/components/responses/Error'}
    put:
      summary: Save the ring as a stash, which is never overwritten
      parameters:
        - $ref: '#/components/parameters/dry_run'
      responses:
        '200':
          description: The new stash.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
                required: [dry_run]
                properties:
                  dry_run: {type: boolean}
                unevaluatedProperties: false
        default: {$ref: '#/components/responses/Error'}
    delete:
      summary: Remove a stash
      parameters:
        - $ref: '#/components/parameters/dry_run'
      responses: *removed

  /v1/rings/{ring}/stashes/{stash}/apply:
    parameters:
      - $ref: '#/components/parameters/ring'
      - $ref: '#/components/parameters/stash'
    post:
      summary: Put a stash in place of the ring, keeping that in an automatic stash
      parameters: *edit
      responses: *outcome

  /v1/rings/{ring}/balance:
    parameters:
      - $ref: '#/components/parameters/ring'
    get:
      summary: Each node's intended and exact share
      parameters:
        - {name: keys, in: query, schema: {type: integer, minimum: 1},
           description: Also count the hits of the keys 1 to this.}
      responses:
        '200':
          description: What `rondo balance --json` prints.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Balance'}
        default: {$ref: '#/components/responses/Error'}

  /v1/diff:
    get:
      summary: What moves between two stored rings
      parameters:
        - {name: from, in: query, required: true, schema: {type: string},
           description: '`RING` or `RING@STASH`.'}
        - {name: to, in: query, required: true, schema: {type: string}}
        - {name: replicas, in: query, description: Compare lists of this many nodes.,
           schema: {type: integer, minimum: 1, maximum: 64, default: 1}}
      responses:
        '200':
          description: What `rondo diff --json` prints.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Diff'}
        default: {$ref: '#/components/responses/Error'}

  /v1/events:
    get:
      summary: Follow changes, as server-sent events
      description: |
        The stream opens with a `store` event and a `ring` event for each ring, so a client that
        reconnects needs no history. `x-events` gives the data of each kind of event.
      responses:
        '200':
          description: It lasts until either side closes it.
          content:
            text/event-stream:
              schema: {type: string}
              x-events:
                ring: {$ref: '#/components/schemas/Summary'}
                ring_removed:
                  type: object
                  additionalProperties: false
                  required: [ring]
                  properties:
                    ring: {type: string}
                node:
                  type: object
                  additionalProperties: false
                  required: [ring, node]
                  properties:
                    ring: {type: string}
                    node: {$ref: '#/components/schemas/NodeHealth'}
                store:
                  type: object
                  additionalProperties: false
                  required: [reachable]
                  properties:
                    reachable: {type: boolean}
        default: {$ref: '#/components/responses/Error'}

  /healthz:
    get:
      summary: Whether this instance can answer lookups
      security: []
      responses:
        '200':
          description: '`degraded` means that the store cannot be read, and the last rings are served.'
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status]
                properties:
                  status: {enum: [ok, degraded]}
        default: {$ref: '#/components/responses/Error'}

  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        '200':
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: '#/components/responses/Error'}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed if the server was given a token.

  parameters:
    ring: {name: ring, in: path, required: true, schema: {type: string}}
    stash: {name: stash, in: path, required: true, schema: {type: string}}
    dry_run: {name: dry_run, in: query, schema: {type: boolean, default: false},
              description: Work out the outcome and store nothing.}
    If-Match: {name: If-Match, in: header, schema: {type: string},
               description: 'One ETag. If the ring has changed since, the edit fails with 412.'}

  headers:
    ETag:
      description: The ring's revision in quotes. It is the same on every instance.
      required: true
      schema: {type: string, pattern: '^"[0-9a-f]{16}"$'}

  responses:
    Outcome:
      description: The edit is stored, and this instance already serves it.
      headers:
        ETag:
          description: The new revision. A dry run and a removal have none.
          schema: {type: string, pattern: '^"[0-9a-f]{16}"$'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Outcome'}
    Error:
      description: |
        | status | `error` |
        | --- | --- |
        | 400 | `invalid` |
        | 401 | `unauthorized` |
        | 403 | `forbidden` (Host or Origin), `read_only` |
        | 404 | `not_found` |
        | 405 | `method_not_allowed` |
        | 408 | `timeout` (the request came too slowly) |
        | 409 | `exists` |
        | 412 | `conflict` |
        | 413 | `limit` |
        | 422 | `unsupported` |
        | 500 | `damaged`, `no_memory` |
        | 503 | `empty`, `all_down`, `owner_down`, `io` (the store), `busy`, `timeout` |
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [error, message]
            properties:
              error:
                enum: [invalid, unauthorized, forbidden, read_only, not_found, method_not_allowed,
                       timeout, exists, conflict, limit, unsupported, damaged, no_memory, empty,
                       all_down, owner_down, io, busy]
              message: {type: string}

  schemas:
    Digest: {type: string, pattern: '^[0-9a-f]{16}$'}
    State: {enum: [up, draining, down]}
    Reason:
      enum: [owner, backup, stand_in, pinned, spill, previous_owner, low_ram_backup, last_resort,
             fallback, down, draining, pressure, low_ram, same_zone, overloaded, joining,
             not_needed, unknown_pin]
    Values:
      type: object
      description: By the names of the command's options, without the dashes.
      additionalProperties: {type: [string, number, boolean, 'null']}

    Target:
      type: object
      required: [identity, address]
      properties:
        identity: {type: string}
        address: {type: string}
        zone: {type: string}
    Keyed:
      description: A key that is not UTF-8 comes back as `key_hex`.
      oneOf: [{required: [key]}, {required: [key_hex]}]
      properties:
        key: {type: string}
        key_hex: {type: string}
    Assignment:
      $ref: '#/components/schemas/Keyed'
      required: [reason, nodes]
      unevaluatedProperties: false
      properties:
        reason: {$ref: '#/components/schemas/Reason'}
        nodes:
          type: array
          items: {$ref: '#/components/schemas/Target', unevaluatedProperties: false}
    Explanation:
      description: What `reasons=true` gives, and `rondo explain --json` prints.
      $ref: '#/components/schemas/Keyed'
      required: [reason, nodes, scheme, fingerprint, hash, position, epoch, walk]
      unevaluatedProperties: false
      properties:
        reason: {$ref: '#/components/schemas/Reason'}
        nodes:
          type: array
          items:
            $ref: '#/components/schemas/Target'
            required: [place, reason, why]
            unevaluatedProperties: false
            properties:
              place: {type: integer}
              reason: {$ref: '#/components/schemas/Reason'}
              why: {type: string}
        scheme: {type: string}
        fingerprint: {$ref: '#/components/schemas/Digest'}
        hash: {type: string}
        position: {type: number}
        epoch: {type: integer}
        walk:
          description: The key's order, as far as it had a bearing.
          type: array
          items:
            $ref: '#/components/schemas/Target'
            required: [place, reason, why]
            unevaluatedProperties: false
            properties:
              place: {type: [integer, 'null'], description: 0 for the primary; null if skipped.}
              reason: {$ref: '#/components/schemas/Reason'}
              why: {type: string}
        pin:
          type: object
          additionalProperties: false
          required: [name, reason, why]
          properties:
            name: {type: [string, 'null'], description: Null if it is not UTF-8.}
            reason: {$ref: '#/components/schemas/Reason'}
            why: {type: string}
    Batch:
      type: object
      additionalProperties: false
      required: [fingerprint, assignments, nodes]
      properties:
        fingerprint: {$ref: '#/components/schemas/Digest'}
        assignments:
          description: |
            For each key, its primary and backups as positions in this reply's `nodes`. The list is
            empty if the ring is strict and that key's owner is down.
          type: array
          items: {type: array, items: {type: integer, minimum: 0}}
        reasons:
          description: With `reasons=true`, why each primary was taken.
          type: array
          items: {$ref: '#/components/schemas/Reason'}
        nodes:
          type: array
          items: {$ref: '#/components/schemas/Target', unevaluatedProperties: false}

    Report:
      type: object
      additionalProperties: false
      required: [node]
      properties:
        node: {type: string, description: Its identity or address.}
        free_ram_mb: {type: number, minimum: 0}
        failed: {type: boolean, description: True counts one failure.}
        in_flight: {type: integer, minimum: 0, description: It counts until it is stale.}
    NodeHealth:
      type: object
      additionalProperties: false
      required: [identity, address, state, probe, problem, free_ram_mb, low_ram, failures, pressure,
                 in_flight, stale]
      properties:
        identity: {type: string}
        address: {type: string}
        state:
          $ref: '#/components/schemas/State'
          description: What an operator set, or `down` if the probe says so.
        probe: {enum: ['off', pending, up, down]}
        problem: {type: [string, 'null'], description: What was wrong with the last probe.}
        free_ram_mb: {type: [integer, 'null'], description: Null until the first report.}
        low_ram: {type: boolean}
        failures: {type: integer, description: Those that still count.}
        pressure: {type: boolean}
        in_flight: {type: integer}
        stale: {type: boolean, description: Its reports of RAM or of load have stopped.}

    NodeFields:
      type: object
      description: Null unsets a field. A new node needs an `address`.
      additionalProperties: false
      properties:
        address: {type: string}
        name: {type: [string, 'null']}
        zone: {type: [string, 'null']}
        weight: {type: number, minimum: 0}
        share: {type: number, description: 'In place of a weight: this fraction of the keys.'}
        state: {$ref: '#/components/schemas/State'}
        data: {type: [string, 'null']}
        data_hex: {type: string}
    Change:
      type: object
      oneOf:
        - {required: [add], properties: {add: {$ref: '#/components/schemas/NodeFields'}}}
        - required: [set, to]
          properties: {set: {type: string}, to: {$ref: '#/components/schemas/NodeFields'}}
        - {required: [remove], properties: {remove: {type: string}}}
        - {required: [clear], properties: {clear: {const: true}}}
        - {required: [scheme], properties: {scheme: {type: string}}}
        - {required: [option, to], properties: {option: {type: string}}}
        - {required: [setting, to], properties: {setting: {type: string}}}
    Node:
      type: object
      additionalProperties: false
      required: [identity, address, name, zone, weight, state, joined, points]
      properties:
        identity: {type: string}
        address: {type: string}
        name: {type: [string, 'null']}
        zone: {type: [string, 'null']}
        weight: {type: number}
        state: {$ref: '#/components/schemas/State'}
        joined: {type: [string, 'null'], format: date-time}
        data: {type: [string, 'null']}
        data_hex: {type: string}
        points: {type: integer}
    Summary:
      type: object
      required: [ring, scheme, fingerprint, revision, node_count]
      properties:
        ring: {type: string}
        scheme: {type: string}
        fingerprint: {$ref: '#/components/schemas/Digest'}
        revision: {$ref: '#/components/schemas/Digest'}
        node_count: {type: integer}
        stash: {type: string}
        automatic: {type: boolean}
        saved: {type: string, format: date-time}
    Listed:
      description: A summary, or why the stored document cannot be read.
      oneOf:
        - {$ref: '#/components/schemas/Summary', unevaluatedProperties: false}
        - type: object
          additionalProperties: false
          required: [ring, error]
          properties:
            ring: {type: string}
            stash: {type: [string, 'null']}
            error: {type: string}
    Ring:
      $ref: '#/components/schemas/Summary'
      required: [options, settings, nodes, warnings]
      unevaluatedProperties: false
      properties:
        options: {$ref: '#/components/schemas/Values'}
        settings: {$ref: '#/components/schemas/Values'}
        nodes: {type: array, items: {$ref: '#/components/schemas/Node'}}
        warnings: {type: array, items: {type: string}}
    Outcome:
      type: object
      additionalProperties: false
      required: [ring, changed, dry_run, fingerprint, revision, automatic_stash, warnings, moves,
                 claim]
      properties:
        ring: {type: string}
        changed: {type: boolean}
        dry_run: {type: boolean}
        fingerprint: {oneOf: [{$ref: '#/components/schemas/Digest'}, {type: 'null'}]}
        revision: {oneOf: [{$ref: '#/components/schemas/Digest'}, {type: 'null'}]}
        automatic_stash: {type: [string, 'null']}
        warnings: {type: array, items: {type: string}}
        moves: {oneOf: [{$ref: '#/components/schemas/Diff'}, {type: 'null'}]}
        claim: {type: [object, 'null'], description: The plan of a partition ring's claim.}

    Balance:
      type: object
      required: [scheme, fingerprint, most, fewest, advice, nodes]
      properties:
        scheme: {type: string}
        fingerprint: {$ref: '#/components/schemas/Digest'}
        most: {type: number, description: The highest exact share over intended share.}
        fewest: {type: number}
        keys: {type: integer}
        advice: {type: array, items: {type: string}}
        nodes:
          type: array
          items:
            type: object
            required: [address, weight, points, intended, share]
            properties:
              address: {type: string}
              name: {type: [string, 'null']}
              zone: {type: [string, 'null']}
              state: {$ref: '#/components/schemas/State'}
              weight: {type: number}
              points: {type: integer}
              intended: {type: number}
              share: {type: number}
              hits: {type: integer}
    Diff:
      type: object
      description: Figures are shares of all keys, from 0 to 1.
      required: [method, exact, moved, least, needless, before, after, nodes, moves]
      properties:
        method: {type: string}
        exact: {type: boolean}
        moved: {type: number}
        least: {type: number}
        needless: {type: number}
        before: &side
          type: object
          required: [scheme, fingerprint]
          properties:
            scheme: {type: string}
            fingerprint: {$ref: '#/components/schemas/Digest'}
        after: *side
        nodes:
          type: array
          items:
            type: object
            required: [address, before, after, gained, lost]
        moves:
          type: array
          items:
            type: object
            required: [from, to, share]
            properties:
              from: {type: [string, 'null']}
              to: {type: [string, 'null']}
              share: {type: number}
        transfers: {type: array, items: {type: object, required: [partition, from, to]}}
        replicas: {type: object, required: [count, lists_changed, copies_made, cold]}
