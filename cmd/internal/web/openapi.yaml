openapi: 3.1.0
info:
  title: Rendex
  version: "1"
  description: |
    The API of `rendex serve`. Strings in an answer may be crawled text: escape them for wherever they are shown.

    Search, suggest and health are open. All else needs the admin token, as `Authorization: Bearer TOKEN`. The
    command `rendex token --admin` prints it, and the console takes it as `/#token=TOKEN`. No cookie is used.

    A parameter or a member of a body that is not described here is refused with status 400, except by those three.
servers:
  - url: http://127.0.0.1:7700
security:
  - admin: []

paths:
  /api/search:
    get:
      operationId: search
      summary: Search the sources that the caller may see
      security: [{}, {user: []}, {admin: []}]
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/searchedSource"}
        - {name: group, in: query, description: Only the results in this group., schema: {type: string}}
        - name: filter
          in: query
          description: "`field:value`, as a facet gives the two. It may be repeated; a result passes one filter of each field."
          schema: {type: array, items: {type: string}}
        - name: facet
          in: query
          description: A field whose values are to be counted, or `*` for the usual ones. It may be repeated.
          schema: {type: array, items: {type: string}}
        - {name: sort, in: query, description: "`relevance`, or a field; `-` before it descends.", schema: {type: string}}
        - {name: exact, in: query, description: Requires every word and corrects no spelling., schema: {type: boolean}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 10}}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: One page of results, as `rendex search --json` prints it
          content: {application/json: {schema: {$ref: "#/components/schemas/SearchResponse"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/suggest:
    get:
      operationId: suggest
      summary: Complete what is being typed
      security: [{}, {user: []}, {admin: []}]
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/searchedSource"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 20, default: 8}}
      responses:
        "200":
          description: The suggestions
          content: {application/json: {schema: {$ref: "#/components/schemas/Suggestions"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/sources:
    get:
      operationId: listSources
      summary: List the sources, with the progress of those that are being crawled
      description: It is cheap enough to be asked for every second.
      responses:
        "200":
          description: The configured sources in their order, then the others in the index
          content:
            application/json:
              schema:
                type: object
                required: [sources]
                properties:
                  sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        default: {$ref: "#/components/responses/Error"}

  /api/runs:
    get:
      operationId: listRuns
      summary: List runs, the newest first
      description: Those of `rendex crawl` are among them. A run that was resumed is one entry.
      parameters:
        - {$ref: "#/components/parameters/source"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: One page of runs
          content:
            application/json:
              schema:
                type: object
                required: [runs, total]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  total: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: startRun
      summary: Start a run
      description: |
        It resumes the last run if that was stopped and had the same mode, and it lifts a pause. Without `mode`, it has the
        source's. The status is 409 if the source is being crawled, if the server cannot crawl it, or if four runs are under way.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                source: {type: string, description: It may be left out if there is only one.}
                mode: {$ref: "#/components/schemas/Mode"}
                allow_deletions: {type: boolean, description: Lets the run remove or empty more than a quarter of the source.}
      responses:
        "202":
          description: The run has begun
          content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/runs/stop:
    post:
      operationId: stopRun
      summary: Stop a run, and wait until it has committed its work
      description: The status is 409 if the server is not crawling the source.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                source: {type: string, description: It may be left out if there is only one.}
      responses:
        "200":
          description: The run has stopped
          content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/log:
    get:
      operationId: readLog
      summary: List what became of each URL, the latest visit first
      parameters:
        - {$ref: "#/components/parameters/source"}
        - {name: outcome, in: query, schema: {$ref: "#/components/schemas/Outcome"}}
        - {name: status, in: query, description: An HTTP status., schema: {type: integer}}
        - {name: contains, in: query, description: Text in the URL or in the reason., schema: {type: string}}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      responses:
        "200":
          description: One page of the log
          content:
            application/json:
              schema:
                type: object
                required: [entries, total, outcomes]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/LogEntry"}}
                  total: {type: integer}
                  outcomes:
                    description: The number of entries with each outcome, under all filters but `outcome`.
                    type: object
                    additionalProperties: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/index:
    post:
      operationId: indexURL
      summary: Index one URL now, under its source's rules
      description: |
        It answers when the page can be searched, and works during a run of the source. It takes back a deletion of the
        URL. A page that is gone is removed. A page that fails keeps its copy, and the status is still 200: read `outcome`.
        The status is 404 if the URL belongs to no source.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string}
                source: {type: string, description: Needed only if the URL belongs to several.}
      responses:
        "200":
          description: The entry in the log of the URL, or of the one that it redirects to
          content: {application/json: {schema: {$ref: "#/components/schemas/LogEntry"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/documents:
    get:
      operationId: readDocument
      summary: Return a stored document
      parameters:
        - {name: url, in: query, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/source"}
      responses:
        "200":
          description: The document
          content: {application/json: {schema: {$ref: "#/components/schemas/Document"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: pushDocuments
      summary: Store one document or a batch, all or none
      description: Each takes the place of whatever has its URL in the source, and no run replaces or removes it.
      parameters:
        - {name: source, in: query, description: It may be left out if there is only one., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {$ref: "#/components/schemas/PushedDocument"}
                - {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/PushedDocument"}}
      responses:
        "200":
          description: The documents can be searched
          content:
            application/json:
              schema:
                type: object
                required: [source, pushed]
                properties:
                  source: {type: string}
                  pushed: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteDocuments
      summary: Delete the document with a URL, or all that match a pattern
      description: |
        Give one of `url`, `wildcard` and `regex`. A crawled page that is deleted by `url` stays out of later runs, until it
        is given to `/api/index`. One that is deleted by a pattern comes back with the next run, unless a rule excludes it.
      parameters:
        - {name: url, in: query, schema: {type: string}}
        - {name: wildcard, in: query, description: "A whole URL, or a path, in which * matches anything.", schema: {type: string}}
        - {name: regex, in: query, description: A regular expression that is looked for in the URL., schema: {type: string}}
        - {name: source, in: query, description: Needed if there are several and the URL does not tell., schema: {type: string}}
      responses:
        "200":
          description: How many were deleted, without their sub-items
          content:
            application/json:
              schema:
                type: object
                required: [source, deleted]
                properties:
                  source: {type: string}
                  deleted: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/inspect:
    post:
      operationId: inspect
      summary: Read one page as a run would, and store nothing
      description: The status is 404 if the URL belongs to no source. A page that fails is still status 200.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string}
                source: {type: string, description: Needed only if the URL belongs to several.}
                screenshot: {type: boolean, description: "Renders the page with its images, and takes a picture."}
                selector: {type: string, description: A CSS selector or an XPath to try on the page.}
      responses:
        "200":
          description: What was read
          content: {application/json: {schema: {$ref: "#/components/schemas/Inspection"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/health:
    get:
      operationId: health
      summary: Tell whether the server can read its index
      security: []
      responses:
        "200":
          description: It can
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {type: string, enum: [ok]}
        default: {$ref: "#/components/responses/Error"}

  /api/openapi.yaml:
    get:
      operationId: describe
      summary: Return this file
      responses:
        "200": {description: This file, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: metrics
      summary: Return metrics for Prometheus
      responses:
        "200": {description: The metrics, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    admin:
      type: http
      scheme: bearer
      description: The token that `rendex token --admin` prints. It may search every source.
    user:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: A JWT signed with HS256, which has `sub` and `exp` and may have `groups`. `rendex token` issues one.

  parameters:
    q: {name: q, in: query, description: Any text of up to 1024 bytes., schema: {type: string}}
    searchedSource:
      name: source
      in: query
      description: Only the source with this name. One that the caller may not see is refused as an unknown one is.
      schema: {type: string}
    source: {name: source, in: query, description: Only the source with this name., schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}

  responses:
    Error:
      description: |
        400: a mistake in the request. 401: a missing, wrong or expired token. 403: an origin, a host name or a token that
        is not allowed here. 404: no such source, URL or document. 405: the path does not take the method. 409: the source's
        state forbids it. 413: the body is too large. 429: too many requests; see Retry-After. 500: a fault of the server,
        which its log describes. 502: the site refused the login, or Chrome failed. 503: the request took too long.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string, description: One line that gives the cause and what to do.}

  schemas:
    SearchResponse:
      type: object
      required: [results, total]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/Result"}}
        total: {type: integer}
        correction: {type: string, description: "The text that was searched for, if the query had a misspelled word."}
        relaxed: {type: boolean, description: "No document held enough of the words, so these hold any."}
        unknown_fields:
          description: The fields of `filter`, `facet` and `sort` that no visible document has values of.
          type: array
          items: {type: string}
        groups:
          description: The matches in each result group, whatever `group` is.
          type: array
          items: {$ref: "#/components/schemas/Count"}
        facets:
          type: array
          items:
            type: object
            required: [field, values]
            properties:
              field: {type: string}
              values: {type: array, items: {$ref: "#/components/schemas/Count"}}

    Result:
      type: object
      required: [url, link, title, snippet, highlights, source, score]
      properties:
        url: {type: string}
        link: {type: string, description: "Where the result should lead: to its click URL, or to the section that matches."}
        section: {type: string, description: The heading or defined term under which the snippet stands.}
        title: {type: string}
        snippet: {type: string, description: Plain text.}
        highlights: {type: array, items: {$ref: "#/components/schemas/Range"}}
        title_highlights: {type: array, items: {$ref: "#/components/schemas/Range"}}
        missing: {type: array, items: {type: string}, description: The words of the query that the document lacks.}
        source: {type: string}
        score: {type: number}
        description: {type: string}
        author: {type: string}
        date: {type: string, format: date-time}
        language: {type: string}
        file_type: {type: string}
        thumbnail: {type: string, description: "Like `images`, it may be on any host, which would learn of whoever loads it."}
        images: {type: array, items: {type: string}}
        group: {type: string}
        fields: {$ref: "#/components/schemas/Fields"}

    Range:
      type: object
      description: A part of a string, counted in bytes of UTF-8.
      required: [start, end]
      properties:
        start: {type: integer}
        end: {type: integer}

    Count:
      type: object
      required: [value, count]
      properties:
        value: {type: string}
        count: {type: integer}
        selected: {type: boolean, description: The query filters by this value.}

    Suggestions:
      type: object
      required: [suggestions]
      properties:
        suggestions: {type: array, items: {type: string}, description: "Whole queries, the best first."}

    Mode: {type: string, enum: [refresh, rescan, rebuild]}

    Source:
      type: object
      required: [name, urls, configured, documents, state, audience, schedules]
      properties:
        name: {type: string}
        urls: {type: array, items: {type: string}}
        configured: {type: boolean, description: False if the source is only in the index.}
        documents: {type: integer, description: "The pages, sub-items and pushed documents that can be searched."}
        state:
          type: string
          enum: [idle, running, running_elsewhere, paused]
          description: "`running_elsewhere` is a `rendex crawl`, which the server cannot stop. `paused` follows refused credentials."
        note: {type: string, description: "Why the source is paused, or why its last run could not begin."}
        not_crawlable: {type: string, description: "Why the server cannot crawl the source, if it cannot."}
        audience: {$ref: "#/components/schemas/Audience"}
        private: {type: string, description: "Why only the administrator may search the source, if that is for want of an `audience`."}
        schedules:
          type: array
          items:
            type: object
            required: [cron, mode]
            properties:
              cron: {type: string}
              mode: {$ref: "#/components/schemas/Mode"}
              next: {type: string, format: date-time, description: It is left out while the source is running or paused.}
        progress: {$ref: "#/components/schemas/Progress"}
        last_run: {$ref: "#/components/schemas/Run"}

    Audience:
      type: object
      description: Who may search a source. With no members, that is the administrator alone.
      properties:
        everyone: {type: boolean}
        users: {type: array, items: {type: string}}
        groups: {type: array, items: {type: string}}
        denied_users: {type: array, items: {type: string}}
        denied_groups: {type: array, items: {type: string}}

    Progress:
      type: object
      description: The state of the run that is under way.
      required: [mode, started_at, done, queued, failed, rendered]
      properties:
        mode: {$ref: "#/components/schemas/Mode"}
        started_at: {type: string, format: date-time}
        done: {type: integer, description: "The URLs that have an outcome, with those that failed."}
        queued: {type: integer}
        failed: {type: integer}
        rendered: {type: integer}
        paced: {type: boolean, description: The source's `delay` is what limits the run.}
        throttled: {type: boolean, description: The site is asking for a slower pace.}
        waiting: {type: string, description: "Why no page is being visited, such as a lack of workers."}

    Run:
      type: object
      required: [id, source, mode, state, started_at, seconds, documents, queued, indexed, unchanged, redirected, skipped,
        gone, failed, limited, sitemaps, rendered, updated, removed, before]
      properties:
        id: {type: integer}
        source: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        state:
          type: string
          enum: [running, finished, failed, refused, stopped, interrupted]
          description: A `stopped` run was ended through the API. An `interrupted` one resumes when the server starts.
        error: {type: string}
        started_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
        seconds: {type: number, description: "The time spent crawling. Like the counts, it is written when the run ends."}
        documents: {type: integer, description: The source's pages after the run.}
        before: {type: integer, description: The source's pages before the run.}
        queued: {type: integer}
        indexed: {type: integer}
        unchanged: {type: integer, description: Those of `indexed` that were not downloaded.}
        redirected: {type: integer}
        skipped: {type: integer}
        gone: {type: integer}
        failed: {type: integer}
        limited: {type: integer}
        sitemaps: {type: integer}
        rendered: {type: integer}
        updated: {type: integer}
        removed: {type: integer}
        kept: {type: integer, description: "The pages that would have been lost, if they were too many."}
        held: {type: integer, description: The pages that would have lost their text during an outage.}
        blocked: {type: integer, description: "The indexed pages that answered 403, if they were too many to believe."}

    Outcome:
      type: string
      enum: [indexed, unchanged, duplicate, listed, redirected, skipped, gone, failed, limited, trap, queued]

    LogEntry:
      type: object
      required: [url, source, role, outcome, in_index]
      properties:
        url: {type: string}
        source: {type: string}
        role: {type: string, enum: [start, page, unlinked, sitemap, site_sitemap, guessed_sitemap]}
        outcome: {$ref: "#/components/schemas/Outcome"}
        status: {type: integer}
        reason: {type: string}
        found_on: {type: string}
        time: {type: string, format: date-time}
        in_index: {type: boolean}

    Document:
      type: object
      required: [url, title, text, source, indexed_at]
      properties:
        url: {type: string}
        source: {type: string}
        parent: {type: string, description: The URL of the page that a sub-item is part of.}
        pushed: {type: boolean}
        partial: {type: boolean}
        indexed_at: {type: string, format: date-time}
        modified: {type: string, format: date-time, description: The date in the sitemap.}
        title: {type: string}
        description: {type: string}
        author: {type: string}
        date: {type: string, format: date-time}
        language: {type: string}
        file_type: {type: string}
        click_url: {type: string}
        thumbnail: {type: string}
        images: {type: array, items: {type: string}}
        group: {type: string}
        fields: {$ref: "#/components/schemas/Fields"}
        text: {type: string, description: One block a line.}
        html: {type: string, description: "The text with its structure, in plain elements. A pushed document has none."}
        headings: {type: array, items: {$ref: "#/components/schemas/Heading"}}
        definitions: {type: array, items: {$ref: "#/components/schemas/Definition"}}
        citations: {type: array, items: {$ref: "#/components/schemas/Citation"}}
        metadata: {$ref: "#/components/schemas/Metadata"}

    Fields:
      type: object
      additionalProperties: {type: array, items: {type: [string, number, boolean]}}

    Metadata:
      type: object
      additionalProperties: {type: array, items: {type: string}}

    Heading:
      type: object
      required: [level, text, offset]
      properties:
        level: {type: integer}
        text: {type: string}
        anchor: {type: string}
        offset: {type: integer}

    Definition:
      type: object
      required: [text, offset]
      properties:
        text: {type: string}
        anchor: {type: string}
        offset: {type: integer}

    Citation:
      type: object
      required: [url, text]
      properties:
        url: {type: string}
        text: {type: string}

    PushedDocument:
      type: object
      description: |
        It needs a `url`, and a `title` or a `text`. The title, description, author, file type and group may each have up to
        10,000 bytes. The last six members are Site Search 360's names.
      required: [url]
      properties:
        url: {type: string, description: "An http or https URL, which is the document's identity."}
        title: {type: string}
        text: {type: string, description: Plain text.}
        description: {type: string}
        author: {type: string}
        date: {type: string, description: "Such as 2026-03-01, or 2026-03-01T09:30:00Z."}
        language: {type: string, description: "A tag such as en or pt-BR, or a name such as english."}
        file_type: {type: string}
        click_url: {type: string}
        thumbnail: {type: string}
        images: {type: array, items: {type: string}}
        group: {type: string}
        fields: {type: object, additionalProperties: {$ref: "#/components/schemas/Values"}}
        boost: {type: number, minimum: 0.001, maximum: 1000, description: Multiplies the document's scores. It is stored as a field.}
        content: {type: string, description: The same as `text`.}
        snippet: {type: string, description: The same as `description`.}
        contentGroup: {type: string, description: The same as `group`.}
        imageUrl: {type: string, description: The same as `thumbnail`.}
        dataPoints: {type: array, description: Further `fields`., items: {$ref: "#/components/schemas/DataPoint"}}
        structuredData: {type: array, description: The same as `dataPoints`., items: {$ref: "#/components/schemas/DataPoint"}}

    DataPoint:
      type: object
      required: [key]
      properties:
        key: {type: string}
        value: {$ref: "#/components/schemas/Values"}
        show: {type: boolean, description: It has no effect.}

    Values:
      type: [string, number, boolean, array, "null"]
      items: {type: [string, number, boolean]}

    Inspection:
      type: object
      required: [url, source, outcome, rendered, words, words_from_javascript]
      properties:
        url: {type: string, description: The page that was read.}
        source: {type: string}
        redirects: {type: array, items: {type: string}, description: The URLs that led to it.}
        outcome: {type: string, enum: [read, skipped, gone, failed, redirected]}
        reason: {type: string}
        status: {type: integer}
        excluded: {type: string, description: "The rule that keeps the page out of the index, if one does."}
        document: {$ref: "#/components/schemas/Content"}
        links: {type: array, items: {type: string}}
        rendered: {type: boolean}
        ended: {type: string, description: What ended the wait for the page.}
        words: {type: integer}
        words_from_javascript: {type: integer}
        timeline:
          type: array
          items:
            type: object
            required: [start_ms, duration_ms, kind]
            properties:
              start_ms: {type: integer}
              duration_ms: {type: integer}
              kind: {type: string}
              detail: {type: string}
        console: {type: array, items: {type: string}}
        problems:
          type: array
          description: The requests that failed or were blocked.
          items:
            type: object
            required: [url, kind, reason]
            properties:
              url: {type: string}
              kind: {type: string}
              reason: {type: string}
              status: {type: integer}
              data: {type: boolean, description: "It was for data or code, and not for an image, a font or a style."}
        screenshot: {type: string, contentEncoding: base64, contentMediaType: image/png}
        explanation:
          type: object
          description: How the document's fields came about.
          required: [metadata]
          properties:
            configurations: {type: array, items: {type: string}, description: The scraping configurations that applied.}
            metadata: {type: array, items: {$ref: "#/components/schemas/Sourced"}}
            items:
              type: array
              description: The metadata of each sub-item, in their order.
              items: {type: array, items: {$ref: "#/components/schemas/Sourced"}}
            problems: {type: array, items: {type: string}, description: "What was left out, and why."}
        selection:
          type: object
          description: What the selector gave.
          required: [total, values]
          properties:
            total: {type: integer}
            values: {type: array, items: {type: string}, description: "The first 100, each cut to 2,000 characters."}

    Sourced:
      type: object
      description: A piece of metadata, with its origin and the fields that it went into.
      required: [name, origin, values]
      properties:
        name: {type: string}
        origin: {type: string, enum: [scraping, sitemap, page, builtin]}
        selector: {type: string}
        values: {type: array, items: {type: string}}
        fields: {type: array, items: {type: string}}

    Content:
      type: object
      description: What would be stored of a page, or of a sub-item, which alone has a `url`.
      required: [title, text]
      properties:
        url: {type: string}
        title: {type: string}
        description: {type: string}
        author: {type: string}
        date: {type: string, format: date-time}
        language: {type: string}
        file_type: {type: string}
        click_url: {type: string}
        thumbnail: {type: string}
        images: {type: array, items: {type: string}}
        group: {type: string}
        fields: {$ref: "#/components/schemas/Fields"}
        text: {type: string}
        html: {type: string}
        headings: {type: array, items: {$ref: "#/components/schemas/Heading"}}
        definitions: {type: array, items: {$ref: "#/components/schemas/Definition"}}
        citations: {type: array, items: {$ref: "#/components/schemas/Citation"}}
        metadata: {$ref: "#/components/schemas/Metadata"}
        items: {type: array, items: {$ref: "#/components/schemas/Content"}}
